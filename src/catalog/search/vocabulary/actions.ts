/** Verbs that tools of every field share. */
export const actions: string = `
create, add, new, make, 创建 新建 添加 新增 建立 增加 < set up, start, open, file, raise, spin up, register, establish, initiate, put in, fresh, brand new, provision, draft, spawn, instantiate, put up, kick off, 建 加 加上 加入 创立 开设 添 搭建 开通 起一个 弄个 造 构造 > insert, post, write
generate, produce, create, 生成 产生 制作 < make, compose, craft, come up with, build, draw up, whip up, put together, synthesize, 做 做个 创作 打造 编写
insert, add, append, 插入 追加 添加 < put, put in, stick, tack on, attach, populate, seed, 塞入 录入 写入 附加 > create
delete, remove, 删除 移除 < erase, destroy, drop, rm, del, get rid of, throw away, throw out, wipe, wipe out, discard, trash, purge, eliminate, take down, tear down, nuke, scrap, ditch, dispose, obliterate, take out, forget, blow away, toss, expunge, no longer need, clear out, clean out, do away, kill off, cut out, strip, rid, shred, retire, decommission, deprovision, bin, axe, 删 删掉 去掉 去除 清除 销毁 丢弃 干掉 移掉 抹掉 删去 清掉 扔掉 下线 拿掉 撤掉
drop, delete, destroy, 删除 < wipe, wipe out, for good, permanently, obliterate, 彻底删除
clear, clean, cleanup, reset, 清空 清理 清除 < clean up, tidy, tidy up, flush, purge, prune, empty, truncate, wipe, sweep, leftover, start over > delete
update, edit, modify, change, patch, 更新 修改 编辑 更改 变更 < alter, amend, revise, adjust, tweak, correct, fix, rewrite, touch up, overwrite, bump, rework, redo, reword, make changes, touch, refresh, 改 改动 改成 改为 调整 改写 修订 改一改 改掉 变动 订正 更正 换 > set, replace
replace, substitute, swap, 替换 < overwrite, find and replace, swap out, 换成 取代 覆盖 > edit, update
set, configure, 设置 设定 配置 < assign, specify, define, adjust, 设为 指定 > update
get, retrieve, fetch, 获取 取得 < obtain, grab, pull, pull up, bring up, look up, show, view, see, display, give, tell, check, load, access, return, pull out, get hold, call up, 查看 查询 得到 拿到 显示 看 看看 查 取 获得 调取 取出 拉取 读取 查一查 给我 告诉我 取回 查阅 > read, list
read, 读取 阅读 读 < view, open, show, see, look at, cat, peek, print, display, load, look inside, go through, 查看 打开 看 读出 > get, content
list, enumerate, 列出 列表 列举 清单 < ls, show all, all, every, browse, which, what are, available, overview, inventory, roster, see all, are there, exist, show, catalog, itemize, rundown, what do i have, which ones, lineup, 所有 全部 有哪些 哪些 罗列 一览 查看 列举 列一下 都有什么 有什么 名单 目录 遍历 枚举 > get
search, find, lookup, query, 搜索 查找 检索 查询 搜寻 < look for, look up, locate, seek, hunt, hunt down, track down, discover, dig up, grep, where is, scan for, google, hunt for, sift, scour, comb, comb through, rummage, turn up, come across, look through, 搜 找 寻找 找到 找出 查 搜一下 搜搜 找找 找一找 查一查 搜到 探查 寻 定位
write, save, store, 写入 保存 存储 储存 < persist, put, record, keep, dump, jot down, write down, note down, stash, preserve, commit to, put down, 写 存 存到 存入 存为 记下 写到 储存 存下来 写进 存进 落盘 另存为 存盘 > create
copy, duplicate, clone, 复制 拷贝 克隆 < cp, replicate, mirror, own copy, 副本 > fork
move, relocate, 移动 < mv, transfer, shift, migrate, put into, somewhere else, reparent, 移到 挪 挪到 搬 转移 迁移 > rename
rename, 重命名 改名 < change name, new name, different name, retitle, call it, relabel, 重新命名 更名 > move, update
run, execute, exec, 运行 执行 < invoke, launch, trigger, kick off, fire, evaluate, eval, perform, call, 跑 调用 触发
start, launch, begin, 启动 开始 开启 < boot, spin up, bring up, fire up, kick off, initiate, turn on, power on, 发起 > run, create
stop, terminate, kill, halt, end, 停止 终止 结束 < shut down, shutdown, abort, quit, turn off, power off, cease, interrupt, wind down, bring down, take offline, force quit, 停 停掉 杀掉 关掉 中止 停下 中断 关机 杀死 停机 > cancel, close
cancel, abort, 取消 < call off, revoke, withdraw, back out, rescind, 撤销 作废 > stop, delete
restart, reboot, 重启 < bounce, relaunch, power cycle, 重新启动 > rollout, reload
pause, suspend, 暂停 < hold, freeze, snooze, 挂起 > stop
resume, continue, 继续 恢复 < unpause, carry on, pick up
retry, rerun, 重试 < try again, run again, redo, 重跑 重新运行
open, 打开 开启 < launch, bring up, pull up > navigate, new
close, 关闭 < shut, dismiss, exit, quit, done with, 关 关掉 退出 > stop
enable, activate, 启用 激活 < turn on, switch on, 打开 开启 > toggle
disable, deactivate, 禁用 停用 < turn off, switch off, mute, 关闭 > toggle
switch, select, choose, 切换 选择 < pick, change to, swap, toggle, focus, bring to front, jump to, use another, 选 选中 挑选 选取 换到
send, post, 发送 发 < deliver, dispatch, transmit, tell, notify, ping, let know, announce, shoot, broadcast, forward, drop line, reach out, fire off, shoot over, pass on, 发给 发出 传送 推送 寄 发条 发个 发一条 告诉 告知 投递 送 > message
publish, post, release, 发布 发表 < go live, ship, announce, put out, share, 上线 公布 刊登
submit, 提交 < send in, hand in, turn in, file, 递交 送出
reply, respond, answer, 回复 回答 答复 回覆 答覆 < write back, get back to, follow up, 回应 > thread, comment
share, 分享 共享 < give access, invite, hand out > permission, link
upload, 上传 < attach, put up, send file, 上载 传上去 > file
download, 下载 < save locally, pull down, grab, save to disk, offline copy > fetch, export
import, ingest, 导入 汇入 < load, bring in, 载入 加载
export, 导出 汇出 < dump, save as, extract, back up, 输出 > download
sync, synchronize, 同步 < keep up to date, catch up, mirror, bring up to date > update
convert, transform, 转换 < turn into, change into, conversion, transcode, reformat, 转 转成 转为 转化 换算 变成 > format
parse, extract, 解析 提取 抽取 < pull out, pick out, get out, mine, harvest, distill, glean, 取出 摘取 撷取
merge, combine, join, 合并 < land, fold in, integrate, unite, consolidate, concatenate, stitch, squash, 合入 整合 拼接
split, divide, separate, 拆分 分割 < break up, chunk, slice, cut up, 切分 分开
compare, diff, comparison, 比较 对比 < difference, versus, vs, contrast, side by side, what changed, 差异 区别 比对
sort, order, rank, 排序 < arrange, order by, reorder, prioritize, 排列
filter, 筛选 过滤 < narrow, narrow down, matching, criteria, condition, only those, 条件 符合 > search, query
count, 计数 数量 统计 < how many, number of, tally, total, 多少 几个 个数 总数 条数 多少条 数目
calculate, compute, calculation, calculator, 计算 计算器 < work out, figure out, solve, estimate, 算 算出 运算 估算 > math
analyze, analyse, analysis, 分析 < examine, study, break down, investigate, assess, evaluate, interpret, dig into, look into, diagnose, breakdown, 剖析 解读 评估 诊断 > insight
check, verify, validate, 检查 验证 校验 < confirm, make sure, ensure, test, assert, whether, double check, sanity check, vet, see if, find out if, 核实 确认 检测 核对 是否 核验 查验 验 检验
inspect, describe, 检视 详情 < examine, look at, details, look into, tell about, 描述 > get, info
summarize, summarise, summary, 总结 摘要 概括 < sum up, tldr, recap, digest, gist, condense, key points, main points, brief, synopsis, abstract, overview, takeaway, boil down, rundown, 归纳 概述 简介 汇总 要点
explain, explanation, 解释 说明 < clarify, walk through, what does, understand, elaborate, meaning, 讲解 阐述
recommend, suggest, recommendation, suggestion, 推荐 建议 < advise, advice, best, ideas, tips, what should, propose, top rated, good, 值得 有什么好
monitor, watch, track, 监控 跟踪 追踪 监视 < keep an eye, keep track, observe, follow, keep tabs, stay updated, 监测 监听 盯
wait, 等待 < sleep, pause, delay, hold on, hold off, until, block until, await, hang on, 等 等到 直到 延迟 > appear
subscribe, follow, 订阅 关注 < sign up for, opt in, watch
unsubscribe, unfollow, 退订 取消订阅 取消关注 < opt out
connect, connection, 连接 连线 < attach, hook up, link up, plug in, dial, reach, 连上 接入 连到
disconnect, 断开 < detach, hang up, unplug, 断线
link, associate, relate, connect, 关联 < tie, bind, attach, tie together, 绑定 连结 > relation
install, 安装 < set up, setup, deploy, 装 装上 > package
uninstall, 卸载 < take off, 解除安装 > remove, delete
upgrade, 升级 < bump, newer version > update, version
undo, revert, rollback, 撤销 回滚 回退 < roll back, go back, back out, take back, previous version, reverse, 还原 撤回 复原 > restore
restore, recover, 恢复 还原 < bring back, undelete, get back, 找回 > backup
backup, snapshot, 备份 < back up, safe copy > export
archive, 归档 封存 < shelve, put away, retire, 存档 > delete
approve, accept, 批准 接受 同意 < sign off, ok, okay, lgtm, green light, confirm, agree, 通过 审批 > review
reject, decline, deny, dismiss, 拒绝 < turn down, refuse, 驳回
assign, assignee, 分配 指派 < delegate, hand over, give to, owner, 负责人 分派
mark, flag, 标记 < star, pin, 标注 置顶 > label
complete, finish, done, resolve, 完成 解决 < tick off, check off, wrap up, cross off, 办完 做完 > close
manage, management, 管理 < administer, organize, handle, maintain, control, 整理 维护
optimize, improve, enhance, 优化 改进 提升 < speed up, tune, boost, refine, polish, better, 改善 提高 增强
fix, repair, 修复 < mend, troubleshoot, resolve, correct, 修 修正 修理 排查
predict, forecast, prediction, 预测 < project, outlook, anticipate, future, expected, 预估 预计
detect, identify, recognize, 识别 检测 < spot, determine, tell which, 辨识 判断 鉴别
classify, categorize, 分类 < group, bucket, sort into, 归类
preview, 预览 < dry run, sneak peek > view
print, 打印 列印 < printer, hard copy
refresh, reload, 刷新 重新加载 < load again, f5, 重新整理 重载
lock, 锁定 < freeze, protect, 加锁
unlock, 解锁 < unfreeze
block, ban, 屏蔽 封禁 < blacklist, blocklist, kick, 拉黑 禁止
invite, invitation, 邀请 < add member, bring in
join, 加入 < enter, become member
leave, 离开 退出 < exit, quit
show, display, render, 显示 展示 渲染 < present, visualize, 呈现
hide, 隐藏 < conceal, collapse
ask, question, 提问 问题 询问 < inquire, query, enquire, 问 咨询 问答 > answer
plan, planning, planner, 计划 规划 < organize, arrange, map out, prepare, roadmap, strategy, 安排 方案 策划
simulate, emulate, 模拟 仿真 < pretend, mimic, fake, mock, imitate, spoof, act as, as if, 假装
initialize, init, 初始化 < bootstrap, scaffold, set up, start new
apply, 应用 套用 < put into effect, enact, roll out, 生效
increase, raise, 增加 提高 < more, grow, bump up, ramp up, 加大 调高
decrease, reduce, lower, 减少 降低 < fewer, less, cut, shrink, 调低
compress, zip, 压缩 < shrink, make smaller, tar, gzip, minify, pack, 打包 > archive
decompress, unzip, 解压 < unpack, untar, 解压缩 > extract
encode, 编码 < base64, escape, serialize
decode, 解码 < unescape, deserialize
echo, 回显 < repeat, repeat back, say back, parrot, mirror back, 复述 原样返回
duplicate, deduplicate, dedupe, 去重 重复 < duplicates, unique, distinct, repeated
load, 加载 载入 < read in, bring in > open
reset, 重置 重设 < start over, factory, defaults, back to default, 复位 归零
revoke, 吊销 收回 < take away, invalidate, rotate, expire > remove, permission
grant, 授予 赋予 < give access, allow, let in, 开通 > permission
transfer, 转移 转让 < hand over, hand off, reassign > move
pin, 置顶 固定 < stick, keep on top, 钉
reopen, 重新打开 重开 < bring back, unarchive > update, status
handle, 处理 < deal with, respond to, take care, process, 应对 加工
capture, 捕获 捕捉 < grab, collect, gather, snap, 收集 采集 获取
highlight, annotate, 高亮 标注 < mark up, call out, emphasize, 突出 圈出
align, alignment, 对齐 < center, justify, indent, spacing, margin, padding, 居中 缩进 间距 边距
measure, 测量 衡量 < gauge, quantify, benchmark, time, 度量 测
resolve, 解析 < look up, map to, disambiguate
match, matching, 匹配 < fit, suit, pair, correspond, 配对 适合
discover, explore, browse, 发现 探索 浏览 < look around, look through, poke around, find out, 逛 > search, list
receive, 接收 收到 < incoming, got, arrived, 收 收取
report, 举报 上报 报告 < flag, complain, raise, 反馈 投诉
protect, protection, 保护 < secure, guard, restrict, safeguard, 防护 > lock
customize, personalize, 定制 < tailor, adapt > configure
reorder, rearrange, 重排 < move up, move down, shuffle, 调整顺序 > sort
toggle, 开关 切换 < turn on, turn off, switch on, switch off, flip > enable, disable
mount, attach, 挂载 < plug in > volume
unlink, detach, unassign, 解绑 解除 < disassociate, take off > remove
contain, include, 含有 < mention, with word, occurrence, appear in, 出现 提到 > search
appear, visible, 出现 可见 < show up, pop up, come up, loaded, 显现
disappear, gone, 消失 < go away, vanish, hidden
exist, exists, 存在 < is there, already have, present, 有没有 > check
design, devise, 设计 构思 < architect, lay out > create
`
