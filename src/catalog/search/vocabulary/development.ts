/** Source control, code, builds, tickets and documentation. */
export const development: string = `
# source control
repository, repo, 仓库 代码库 存储库 储存库 版本库 < codebase, code base, 代码仓库 > project, git
git, version control, 版本控制 < vcs, scm, source control, svn, mercurial > repository, commit
github < gh, octocat > repository, git
gitlab > repository, git
bitbucket, gitea, gitee, 码云 > repository, git
pull request, pr, merge request, mr, 拉取请求 合并请求 < proposed change, propose change, change request, changeset, contribution, patch, submit changes, for review, open changes, awaiting review, 合并申请 合入请求 代码合并 提取要求 > review, merge, branch
commit, 提交 提交记录 < check in, checkin, revision, changeset, sha, who changed, change history, recent changes, 提交历史 > git, push
branch, 分支 < line of development, line of work, feature branch, trunk, main, master, branch off, 主干 > git
fork, 复刻 派生 分叉 < own copy, personal copy, copy repository, copy repo > repository
push, 推送 < upload code, upload changes, send changes > commit
pull, 拉取 < fetch changes, get latest > git
checkout, check out, 检出 < switch branch > branch
rebase, 变基 < cherry pick, squash > branch, merge
stash, 暂存 < shelve, set aside > git
stage, staged, unstaged, 暂存区 < working tree, uncommitted > git, add
diff, changes, 差异 改动 变更 < delta, what changed, modified, touched, modifications > commit, file
blame, 追溯 < who wrote, who changed, last touched, authorship > commit
conflict, 冲突 > merge
release, tag, 发行版 发布版本 < changelog, release notes, 更新日志 > version
code review, review, reviewer, 审查 评审 审核 代码审查 审阅 < approve, request changes, sign off, look over, feedback, verdict > pull request
gist, snippet, 代码片段 < paste, pastebin
contributor, collaborator, maintainer, 贡献者 协作者 < committer, author, developer > user
remote, upstream, origin, 远程仓库 上游 > git
worktree, submodule, 工作树 子模块 > git
clone, 克隆 < download repository, get copy, local copy > repository
star, stargazer, 星标 < starred, watchers, 加星 > repository
discussion, 讨论 < forum, q and a > comment

# tickets
issue, ticket, 工单 议题 问题 问题单 < bug, bug report, defect, feature request, problem, complaint, work item, story, report bug, 缺陷 需求 > task, tracker
bug, defect, 缺陷 漏洞 < glitch, regression, flaw, broken > issue, error
jira, linear, youtrack, redmine, 禅道 > issue, project, sprint
sprint, iteration, cycle, 迭代 冲刺 < scrum, agile, 敏捷 > board, issue
milestone, epic, 里程碑 史诗 < roadmap, 路线图 > project
board, kanban, 看板 < trello, swimlane, card, 卡片 > task
backlog, 待办列表 < triage > issue
priority, severity, 优先级 < urgent, urgency, critical, important, 紧急 重要
transition, 流转 < move to done, in progress, change status, reopen, workflow > status, issue
worklog, timesheet, time tracking, 工时 < log time, hours worked, billable, time entry
subtask, sub issue, 子任务 < child issue, break down > task, issue
estimate, story points, 估点 < velocity, burndown, 燃尽图 > sprint
watcher, reporter, 报告人 < subscriber > issue
blocker, blocked, 阻塞 < depends on, blocking > issue, link

# code
code, source code, 代码 源码 源代码 程式码 < source, implementation, program, programming, coding, 编程 > script
function, method, 函数 方法 函式 < procedure, routine, subroutine > symbol, code
symbol, 符号 < class, variable, identifier, interface, declaration, 变量 类 > code
definition, declaration, 定义 声明 < defined, declared, go to definition > symbol
reference, usage, 引用 < caller, call site, used by, who calls, where used > symbol
refactor, 重构 < restructure, clean up code, extract method > code, rename
lint, linter, diagnostics, 静态检查 < eslint, static analysis, code quality, code smell, type error, ruff, sonarqube, 代码质量 > code
debug, debugger, debugging, 调试 除错 < breakpoint, step through, troubleshoot, 断点 > error
stack trace, stacktrace, traceback, backtrace, 堆栈 < call stack > error
script, 脚本 指令码 < snippet, code, one liner > execute
javascript, js < typescript, node, nodejs, ecmascript, deno > script, code
python, py < pandas, numpy, django, flask, pip > code, script
programming language, 编程语言 < java, rust, golang, ruby, php, kotlin, swift, csharp, scala, cpp > code
notebook, jupyter, 笔记本 < ipynb, colab, cell, kernel > python
sandbox, interpreter, repl, 沙箱 解释器 沙盒 < playground, run code > execute, code
regex, regexp, regular expression, 正则 正则表达式 < pattern, wildcard, glob, 通配符 模式
ide, editor, 编辑器 < vscode, intellij, jetbrains, vim, xcode, cursor > code
algorithm, 算法 演算法 < leetcode, data structure, complexity > code
class, struct, 类 < object, inheritance, subclass, 继承 > symbol
variable, constant, 变量 变数 常量 < local, global > symbol
syntax, ast, 语法 语法树 < parser, tree sitter, token > code
completion, autocomplete, 补全 < intellisense, suggestion, 自动完成
architecture, 架构 < design pattern, system design, microservice, 微服务
developer, programmer, dev, 开发者 程序员 开发 < coder, software development, backend, 后端 > code
decompile, disassemble, reverse engineering, 反编译 反汇编 逆向 < ghidra, ida, binary, assembly
mobile app, 移动应用 < android app, ios app, app store, google play, apk, react native, no code, 小程序 > app

# builds and packages
build, compile, 构建 编译 建置 < bundle, make, transpile, 打包
test, testing, 测试 < unit test, spec, pytest, jest, e2e, qa, test case, coverage, 单元测试 用例 覆盖率
pipeline, workflow, ci, 流水线 工作流 持续集成 < cicd, github actions, jenkins, circleci, checks, build status, green, passing > build, job, status
artifact, 制品 产物 < build output, binary > build
package, library, module, 包 库 模块 套件 软件包 函式库 < lib, sdk, framework, crate, gem, npm, pypi, maven, cargo, nuget, 框架 > dependency
dependency, 依赖 相依 < deps, requirements, lockfile, outdated > package
feature flag, toggle, 功能开关 < experiment, ab test, rollout, 灰度

# developer documentation
documentation, docs, doc, 文档 说明文档 < manual, reference, api reference, readme, handbook, guide, how to use, usage, api docs, official docs, 手册 技术文档 官方文档 开发文档 使用说明 参考 说明书 > library, example
framework, library, 框架 < react, vue, angular, svelte, nextjs, next js, express, tailwind, spring, rails, laravel, fastapi, prisma, pytorch, tensorflow, flutter > documentation, package
api, endpoint, 接口 端点 < rest, graphql, grpc, openapi, swagger, route > request
component, widget, 组件 元件 控件 < shadcn, antd, material ui, storybook > ui
webhook, callback, 回调 钩子 < hook > event
mcp, model context protocol > server, tool
stack overflow, stackoverflow > question, code
`
