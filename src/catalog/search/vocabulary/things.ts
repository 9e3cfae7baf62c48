/** Nouns and qualities that tools of every field share. */
export const things: string = `
info, information, detail, metadata, 信息 详情 详细 资讯 元数据 < particulars, specifics, facts, properties, attributes, about, 资料 属性 明细 细节 介绍
status, state, 状态 < progress, how is, going, condition, situation, finished yet, done yet, still running, how far, health, up to, 情况 进度 进展 状况 怎么样了 好了吗 现状 > check
history, 历史 历史记录 < past, previous, earlier, historical, timeline, over time, what happened, prior, 以前 过去 之前 > log
latest, recent, newest, 最新 最近 < last, up to date, fresh, new, lately, just, breaking, 近期
current, now, 当前 现在 目前 < right now, present, active, currently, at the moment, today, 此刻
realtime, real time, live, 实时 即时 < up to the minute, streaming > current
popular, trending, hot, top, 热门 热榜 热点 流行 < viral, buzz, most viewed, most liked, trend, talking about, best selling, 热搜 最火 火爆 热度 趋势 榜单 > ranking
ranking, leaderboard, rank, 排行 排名 排行榜 榜 < standings, chart, top ten, 榜单
multiple, batch, bulk, many, 批量 多个 < several, at once, in one go, a bunch, mass, a few, 一批 几个 同时 一次性
single, one, 单个 < individual, specific, particular, 某个 指定 特定
content, contents, 内容 < body, text, what is in, inside, says, 正文 内文
text, 文本 文字 < string, words, plain text, wording, 字符串 字串
name, title, 名称 名字 标题 < called, named, heading, headline
id, identifier, 标识 编号 < uid, uuid, key, 标识符
type, kind, category, 类型 类别 种类 分类 < genre, sort of, class
label, tag, 标签 < hashtag, badge, marker > category
property, attribute, field, 属性 字段 栏位 < column
setting, config, configuration, preference, option, 设置 配置 设定 选项 偏好 < setup, parameter, 参数
user, account, member, 用户 账号 账户 成员 使用者 帐号 帐户 < people, person, someone, who, teammate, colleague, coworker, everyone, staff, folks, individual, participant, 人员 同事 谁 用户列表 人 大家 队友 > profile
profile, 个人资料 简介 档案 < bio, about page, personal details, avatar, 个人信息 主页 头像 > user
self, whoami, authenticated user, current user, 当前用户 < who am i, logged in as, own account, own identity, myself, 我是谁 自己 > user, bot
team, group, 团队 小组 群组 < squad, crew, department, 部门 组
organization, org, workspace, 组织 工作区 工作空间 < tenant, company, 机构
project, 项目 专案 工程 < initiative
comment, 评论 留言 注释 < remark, note, feedback, chime in, weigh in, annotation, two cents, 备注 批注 评语 > reply, discussion
result, output, 结果 输出 < outcome, findings, 成果
error, exception, failure, 错误 异常 失败 报错 < crash, broken, fail, went wrong, fault, problem, not working, blow up, goes wrong, go wrong, choke, 故障 崩溃 出错 不工作 失效 挂掉 坏了 > log, bug
warning, alert, 警告 告警 预警 警报 < alarm, advisory
notification, notify, 通知 < alert, heads up, push, toast, 提醒
statistics, stats, metrics, 统计 指标 < figures, numbers, analytics, kpi, usage, 统计数据
size, 大小 尺寸 < how big, how large, dimensions, bytes, space, footprint, takes up, largest, biggest, 容量 体积 多大 占用
limit, quota, 限制 配额 额度 < cap, allowance, rate limit, maximum, remaining, 上限 > usage
usage, consumption, 用量 使用情况 < spent, used, utilization, credits, 使用量 消耗
template, 模板 范本 < boilerplate, preset, starter, blueprint, skeleton, 模版
example, sample, 示例 例子 范例 样例 < demo, snippet, how to use, 案例
help, guide, tutorial, instruction, 帮助 指南 教程 < how to, manual, walkthrough, faq, guidance, step by step, 手册 攻略 用法 > documentation
version, revision, 版本 < release, edition
resource, 资源 < asset, object
item, entry, record, 条目 记录 < row, element, 项
structure, hierarchy, tree, 结构 层级 树 < layout, outline, nested, organized, recursive, 树状 树形 递归 架构
child, children, 子 < nested, sub, descendant, beneath, 下级
format, formatting, 格式 格式化 < style, layout, prettify, beautify, 排版 样式
report, 报告 报表 < write up, briefing, 汇报 简报 周报 日报 > summary
data, dataset, 数据 资料 数据集 < figures, records
random, 随机 < shuffle, dice, coin flip, roll, lottery, arbitrary, surprise, 抽签 骰子
similar, related, 相似 相关 类似 < alike, comparable, resembling, lookalike, alternative
available, supported, 可用 支持 < allowed, offered, accessible, permitted, availability, 允许
favorite, bookmark, star, 收藏 书签 < favourite, saved, wishlist, read later, 收藏夹 最爱
like, upvote, 点赞 < thumbs up, heart, vote, 赞 投票 > reaction
review, rating, 评价 评分 点评 < stars, opinion, testimonial, feedback, rated, critique, 口碑 测评
draft, 草稿 < unsent, unpublished, work in progress
attachment, 附件 < attached file, enclosure > file
queue, 队列 伫列 < backlog, pending, waiting
job, task, 任务 作业 < operation, background, run, 操作
event, activity, 事件 活动 动态 < happening, occurrence
session, 会话 < sitting
source, origin, 来源 源 < provenance, 出处
rule, policy, 规则 策略 政策 < guideline, constraint, 规范
tool, plugin, extension, 工具 插件 扩展 < addon, add on, utility, integration, 外挂
app, application, 应用 应用程序 软件 程式 软体 < program, software, 程序
service, 服务 < daemon, backend
local, 本地 本机 < on disk, on computer, on machine, offline
remote, online, 远程 在线 线上 < cloud, hosted, 远端
public, 公开 公共 < open to all
private, 私有 私密 < confidential, personal, 私人
custom, personalized, 自定义 个性化 定制 < tailored, customized, bespoke, 自订
automatic, automate, automation, 自动 自动化 < workflow, hands free, zapier, ifttt, macro
range, interval, period, 范围 区间 期间 < span, between, window, 时段
value, 值 数值 < amount
line, 行 < row
word, keyword, term, 关键词 关键字 词 单词 < phrase, 词语
topic, subject, theme, 主题 话题 < niche
slow, latency, 慢 延迟 < sluggish, laggy, lag, takes long, takes forever, bottleneck, 卡顿 耗时 缓慢 > performance
overview, summary, 概览 概况 总览 < at a glance, big picture, high level, snapshot
description, 描述 说明 < blurb, caption, about
owner, ownership, 所有者 拥有者 < belongs to, responsible, in charge, 归属 主人
admin, administrator, 管理员 < superuser, root, moderator > user, permission
parent, 父 上级 < enclosing, containing, 父级
pending, 待处理 < waiting, outstanding, unresolved, unfinished, open, 未完成 待审核 进行中
active, running, 活跃 运行中 < ongoing, in progress, live, alive, 正在运行
old, stale, 旧 过期 < outdated, expired, obsolete, unused, inactive, 过时 废弃
large, big, long, 大 长 < huge, massive, lengthy, heavy, 大型
small, tiny, short, 小 短 < little, mini, miniature, 小型 微型
empty, blank, 空 空白 < nothing in, null
full, complete, entire, 完整 整个 < whole, everything, 全文 全量
partial, part, section, 部分 < portion, piece, chunk, fragment, excerpt, segment, 片段 局部
raw, original, 原始 < unprocessed, verbatim, 原文
default, 默认 预设 < standard, out of the box
advanced, 高级 进阶 < complex, sophisticated, 复杂
basic, simple, 基本 基础 简单 < plain, elementary
secure, safe, 安全 < trusted, legitimate, legit, 可信
free, 免费 < no cost, gratis
change, changes, 变化 变动 < changed, drift, movement, fluctuation, 波动 涨跌
trend, 趋势 走势 < over time, trajectory, growth, pattern, 增长
progress, 进度 < how far along, percent complete, long running, 长时间
timeout, 超时 逾时 < time limit, hang, stuck
pagination, paginate, 分页 < next page, offset, cursor, more results
position, 位置 < offset, placement, coordinates
reason, cause, 原因 < why, root cause, 为什么 根因 > explain
solution, answer, 答案 解答 方案 < fix, workaround, 解法 题解
problem, challenge, 问题 题目 难题 < exercise, 挑战
insight, 洞察 见解 < findings, takeaways, observations > analysis
feedback, 反馈 回馈 < opinion, input, thoughts, 意见 > comment
feature, capability, 功能 特性 能力 < functionality, what can
requirement, specification, spec, 需求 规格 < prd, user story, acceptance criteria, 要求
plan, tier, 套餐 < edition, pricing plan
license, licence, 许可证 授权 < copyright, 许可 协议
platform, 平台 < provider, channel, 提供商
engine, 引擎
mode, 模式 < profile, variant
style, theme, 风格 样式 主题 < look, skin, appearance, aesthetic, 外观
level, grade, 级别 等级 < tier, difficulty, 难度
step, stage, phase, 步骤 阶段 < procedure, process, 流程
collection, set, 集合 合集 < bundle, album, series
alias, nickname, 别名 昵称 暱称 < handle, username, display name, 用户名
identity, 身份 < who, persona, 身分
audit log, activity log, 审计日志 操作记录 < who did, audit trail > log, history
trash, recycle bin, 回收站 垃圾桶 < bin, deleted items > delete
announcement, notice, 公告 < bulletin, 通告
`
