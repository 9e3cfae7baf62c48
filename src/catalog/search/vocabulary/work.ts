/** Messages, mail, calendars, notes, sales, hiring and law. */
export const work: string = `
# chat
message, msg, 消息 讯息 信息 < dm, direct message, text, ping, tell, say, said, let know, note, announcement, announce, notify, heads up, word, 私信 发消息 留言 说 喊 > chat, send
chat, conversation, 聊天 对话 会话 < talk, discussion, chatter, discuss, saying, talking, 讨论 交流 聊天记录 > message, history
channel, 频道 群 群聊 < room, chat room, group chat, chatroom, space, guild, 群组 通道 > chat
thread, 讨论串 话题 线程 < replies, sub conversation, follow ups, responses, 串 跟帖 > reply, message
reaction, emoji, react, 表情 表情回应 < thumbs up, emoticon, smiley, sticker, like, heart, 点赞 表情符号 > message
slack, discord, teams, mattermost < team chat, tell team, coworkers > channel, message
telegram, whatsapp, signal, imessage, messenger > message, chat
wechat, weixin, 微信 < wecom, 公众号 企业微信 朋友圈 > message
feishu, lark, 飞书 > message, document
dingtalk, 钉钉 > message
mention, 提及 < tagged, at mention, 艾特
sms, text message, 短信 简讯 < twilio, texting, mms > message, phone
call, phone call, 电话 通话 < dial, ring, voicemail, telephone, phone number, 打电话 拨打 > phone
unread, 未读 < missed, new messages, catch up
presence, status, 在线状态 < away, do not disturb, online > user
poll, vote, 投票 < survey > message
moderate, moderation, 审核 < kick, ban, mute, timeout, 禁言 踢出 > member

# mail
email, mail, e mail, 邮件 电子邮件 邮箱 电邮 < gmail, outlook, inbox, mailbox, imap, smtp, letter, newsletter, correspondence, 收件箱 信箱 写信 > message
recipient, 收件人 < cc, bcc, addressee, 抄送 > email
sender, 发件人 寄件者 > email
forward, 转发 转寄 < pass along, pass on > email
spam, junk, 垃圾邮件 > email
contact, address book, 联系人 通讯录 联络人 < phone book, contact details, phone number, 联系方式

# calendar
calendar, 日历 日程 行事历 < agenda, schedule, diary, my day, my week, plans, 行程 日程表 > event
event, meeting, appointment, 会议 事件 约会 活动 < call, standup, sync, get together, one on one, catch up, invite, 开会 > calendar
schedule, book, 安排 预约 排期 < set up meeting, arrange, reschedule, postpone, pencil in, calendly, 改期 推迟 > calendar, event
availability, free busy, freebusy, 空闲 忙闲 < free time, free slot, open slot, time slot, busy, free, 有空 > calendar
attendee, participant, guest, 参会人 参与者 < rsvp, invitee, 与会者
reminder, remind, 提醒 < alarm, don t forget, nudge, timer, countdown, 闹钟 计时器 倒计时 > task
video call, video conference, 视频会议 < zoom, google meet, webex, webinar, 腾讯会议 > meeting
minutes, meeting notes, 会议纪要 < action items > transcript, meeting

# time
time, 时间 < clock, hour, what time, o clock, 几点 时刻 钟 > date
date, day, 日期 < what day, weekday, datetime, 几号 星期 星期几 日子 > time
timezone, time zone, 时区 < utc, gmt, local time, time difference, daylight saving, pst, est, 时差 > time
timestamp, 时间戳 < epoch, unix time > time
today, 今天 今日 < tonight, this morning, 今晚 > current, date
tomorrow, 明天 明日 < day after tomorrow, next week, upcoming, weekend, 后天 下周 周末 未来 > date
yesterday, 昨天 < last week, last month, ago, 上周 > date
daily, 每日 每天 < every day, day by day
week, weekly, 周 每周 一周 本周
month, monthly, 月 每月 月份
year, annual, yearly, 年 年度 年份
holiday, 节假日 假期 节日 < festival, day off, public holiday, christmas, 放假 > calendar
duration, 时长 < how long, elapsed, 多久 多长时间

# notes and tasks
note, 笔记 备忘录 便签 < memo, jot, jot down, journal, diary, notebook, scribble, write down, obsidian, evernote, onenote, vault, 日记 记事 > page
notion > page, database, block, note
page, 页面 < wiki page, doc, entry, subpage > document
block, 块 区块 < paragraph, bullet, section, toggle, heading > content, page
todo, to do, task, 待办 任务 待办事项 < checklist, chore, to do list, action item, errand, things to do, todoist, asana, clickup, subtask, 清单 事项
deadline, due, due date, 截止日期 到期 < overdue, 期限 逾期 > task
goal, objective, 目标 < okr, target, resolution
habit, routine, 习惯 < streak, 打卡
productivity, 效率 生产力 < focus, pomodoro, time management, organized, procrastination

# sales and support
crm, customer relationship, 客户关系管理 < salesforce, hubspot, pipedrive, zoho > customer, lead, contact
customer, client, 客户 顾客 < buyer, subscriber, consumer, patron, 消费者
lead, prospect, 线索 潜在客户 < prospecting, outreach, 获客 > sales
deal, opportunity, 商机 < sales pipeline, quote, proposal, 报价 > sales
sales, 销售 < selling, sell, revenue, 销量 业绩
support, helpdesk, help desk, customer service, 客服 < zendesk, intercom, freshdesk, servicenow, 售后 > ticket
company, business, 公司 企业 < firm, corporation, enterprise, startup, employer, vendor, supplier, organization, 商家 工商 厂商
inventory, stock, 库存 < warehouse, in stock, sku, erp, supply chain, 供应链
pipeline, funnel, stage, 销售漏斗 > deal, sales
enrich, enrichment, 补全信息 < firmographic, clearbit, apollo, email finder, b2b > company, contact
quote, estimate, 报价单 < quotation, purchase order, procurement, 采购 > invoice
entrepreneur, startup, 创业 < founder, business plan, business idea, small business, pitch, 创始人 商业计划 > business
agency, consultant, freelancer, 顾问 外包 < consulting, contractor, expert, professional, specialist, upwork, fiverr, 专家 咨询 > hire

# careers
job, career, employment, 工作 职位 职业 岗位 < vacancy, opening, position, role, job posting, internship, work, occupation, profession, gig, freelance, 求职 找工作 实习 职缺
hire, hiring, recruit, recruitment, 招聘 < candidate, applicant, talent, recruiter, headhunter, staffing, 候选人 人才 > job
resume, cv, curriculum vitae, 简历 履历 < cover letter, work experience, qualifications, 求职信 > job
interview, 面试 < mock interview > job
salary, pay, wage, compensation, 薪资 工资 薪水 < payroll, paycheck, income, 薪酬 > job
employee, staff, hr, human resources, 员工 人事 人力资源 < personnel, workforce, onboarding, time off, pto, attendance, 请假 考勤
linkedin, 领英 < professional network > profile, job

# law and government
law, legal, 法律 法规 < statute, legislation, regulation, lawyer, attorney, rights, act, ordinance, illegal, 律师 法条 条例
court, case law, lawsuit, 法院 判例 诉讼 < ruling, judgment, judge, litigation, verdict, precedent, sue, 案件 判决 > law
contract, agreement, 合同 协议 合约 < clause, terms, nda, lease, 条款 > legal
patent, trademark, 专利 商标 < intellectual property, copyright, invention, 知识产权 版权
government, 政府 < federal, public sector, agency, ministry, census, municipal, 政务
politics, political, 政治 < election, congress, parliament, senate, senator, vote, voting, politician, president, bill, lobbying, campaign, mp, legislator, 选举 议会 > government
charity, nonprofit, non profit, 慈善 公益 < donate, donation, ngo, volunteer, fundraising, philanthropy, foundation, grant, 捐款
`
