/** Browsers, scraping, web search and online publishing. */
export const web: string = `
# browser control
browser, 浏览器 < chrome, chromium, firefox, safari, playwright, puppeteer, selenium, headless, devtools > page, tab
page, webpage, web page, 页面 网页 < site, 页 > browser, url
tab, 标签页 选项卡 分页 页签 < window, open pages > page, browser
navigate, navigation, goto, go to, visit, 导航 访问 跳转 前往 < open, open url, open website, open site, open link, load, browse, head to, head over, take to, surf, point browser, 打开 进入 浏览 打开网页 转到 > url, page
back, go back, 后退 返回 < previous page, return to, where i was, 上一页 回到 > navigate, history
forward, go forward, 前进 < next page, 下一页 > navigate
click, tap, 点击 单击 点选 < press, hit, push, double click, right click, tick, activate, 点 按 双击 按下 点一下 > button, element
button, 按钮 < checkbox, radio, toggle, 复选框 > click, element
type, fill, input, enter, 输入 填写 填入 填充 < fill in, fill out, key in, write in, put text, populate, complete form, 填 键入 打字 > form, text
form, 表单 < input field, text box, textbox, text field, search box, signup form, fields, 输入框 文本框 > fill
dropdown, select option, 下拉框 下拉 下拉菜单 < drop down, combobox, picker, menu, choose, pick, option, 选项 菜单 > select
hover, mouseover, 悬停 悬浮 < mouse over, move mouse, move cursor, tooltip, pointer, rest over > mouse, element
mouse, cursor, pointer, 鼠标 滑鼠 光标 > click
drag, drag and drop, 拖拽 拖动 拖放 拖曳 < slide, pull over, 拖 > element
scroll, 滚动 卷动 < swipe, page down, bottom of page, 滑动 下滑 翻页
key, keyboard, keypress, press key, 按键 键盘 < shortcut, hotkey, keystroke, hit enter, escape, ctrl, arrow key, enter key, esc, 快捷键 回车 键 > press
screenshot, screen capture, screen shot, 截图 截屏 萤幕截图 < capture, screengrab, screen grab, picture of page, image of page, take picture, take photo, looks like, snap, print screen, photo of screen, snapshot, 屏幕截图 截取 抓图 画面 撷图 拍 > image, snapshot
snapshot, 快照 < accessibility tree, page structure, dom tree, a11y, what is on page > page
element, dom, selector, 元素 选择器 < xpath, css selector, locator, html tag, iframe > page
dialog, popup, alert, modal, 对话框 弹窗 弹框 < pop up, confirm box, confirmation, prompt, message box, 提示框 弹出
console, 控制台 主控台 < console log, js error, javascript error, warnings, devtools > log, message
request, http request, 请求 < xhr, ajax, api call, network call, traffic, http, curl, har, calls, 网络请求 抓包 > network, response
response, 响应 回应 < status code, payload, headers, 返回值 > request
cookie, local storage, localstorage < session storage, 本地存储 > browser
viewport, resize, window size, 视口 窗口大小 调整大小 < screen size, responsive, narrower, wider, width, height, smaller, bigger, resolution, dimensions, 宽度 高度 分辨率 缩放
emulate, throttle, throttling, 模拟 限速 节流 < slow network, slow connection, offline, 3g, dark mode, user agent, mobile device, 弱网
evaluate, eval, 执行脚本 < run javascript, run js, inject, execute javascript, run script, 注入 > script, javascript
lighthouse, web vitals, 网页性能 < lcp, cls, inp, page speed, pagespeed, page load > performance, audit
accessibility, a11y, 无障碍 可访问性 < wcag, screen reader, aria, contrast > audit
record, recording, 录制 录屏 < screencast, capture video, replay
captcha, 验证码 < recaptcha
reload, refresh, 刷新页面 > navigate, page
iframe, frame, 内嵌框架 > page
upload file, file chooser, file input, 上传文件 < choose file, attach file, file picker > upload
intercept, mock, 拦截 < stub, route, block request > request, network
heap snapshot, memory snapshot, 堆快照 内存快照 > memory, snapshot
user agent, 用户代理 > browser
visible text, inner text, 页面文本 < what page says, read page > text, page

# scraping
scrape, scraper, scraping, 抓取 爬取 采集 < grab, pull, harvest, rip, page content, page text, read page, read article, read website, download page, fetch, 抓 扒 > extract, url, content
crawl, crawler, spider, 爬虫 爬取 < whole site, entire site, entire website, whole website, all pages, every page, follow links, recursively, subpages, 整站 整个网站 全站 爬 > scrape, website
sitemap, site map, map, 站点地图 网站地图 < all urls, all links, site structure, discover urls > website, url
url, link, 链接 网址 连结 < uri, hyperlink, web address, address, href, 地址 > page, website
website, site, 网站 站点 < homepage, web, domain, portal, landing page, 官网 > page, url
html < markup, css, page source > page
structured, structured data, 结构化 < json, schema, fields > extract
rss, feed, 订阅源 < atom, newsletter > news
short link, shorten, 短链接 短网址 < bitly, tinyurl > url
qr, qr code, qrcode, barcode, 二维码 条形码 条码
wayback, web archive, 网页存档 < archived page, cached page

# web search
web, internet, online, 网络 互联网 网上 网路 联网 < net, world wide web, 上网 全网 > search
web search, search engine, 搜索引擎 网页搜索 网络搜索 < google, bing, duckduckgo, brave, baidu, serp, perplexity, look online, search online, find online, find out, 百度 谷歌 必应 > search, web
research, 研究 调研 < investigate, deep dive, in depth, dig into, look into, study, comprehensive, thorough, multiple sources, 调查 深度 深入 > search, report
fact check, 事实核查 < true or false, debunk, misinformation, credible, fake news, claim, 辟谣 > verify

# marketing
seo, search engine optimization, 搜索引擎优化 < backlink, serp, keyword research, organic traffic, meta description, search ranking, ahrefs, semrush, rank higher, 外链 > keyword, website
marketing, campaign, 营销 行销 推广 < promote, promotion, outreach, branding, brand, audience, growth, mailchimp, 品牌 宣传 受众
ad, ads, advertising, advertisement, 广告 < ppc, adwords, cpc, sponsored, impressions, ad spend, 投放 > marketing, campaign
traffic, visitor, pageview, 访问量 访客 < google analytics, conversion, bounce rate, retention, engagement, mixpanel, posthog, amplitude, 转化率 留存 > analytics
competitor, competition, 竞品 竞争对手 < rival, market research, competitive
blog, post, article, 博客 文章 帖子 部落格 贴文 < wordpress, medium, substack, ghost, cms, 博文 > content, publish
website builder, 建站 < wix, squarespace, webflow, build website, create website, landing page, web design > website
newsletter, mailing list, 邮件列表 < subscribers, drip, email campaign, sendgrid, 群发 > email, marketing
slogan, tagline, 口号 标语 < brand name, business name, catchy, naming, 起名 > marketing, writing
influencer, creator, kol, 达人 博主 < sponsorship, affiliate, 带货 > marketing
segment, cohort, 分群 < persona, demographic, target audience, 用户画像 > customer
`
