export const CHINESE = {
  // The page
  Builder: '配置生成器',
  Dashboard: '仪表盘',
  'Light theme': '浅色主题',
  'Dark theme': '深色主题',
  'This page needs its token': '需要访问令牌',
  "Paste the hub's bearer token. It is in LAZY_MCP_TOKEN, or in the file that the hub named when it started.":
    '请粘贴 hub 的令牌。它在 LAZY_MCP_TOKEN 中，或在 hub 启动时提示的文件里。',
  'Open the URL that lazy-mcp ui printed, or paste its token. Each launch makes a new one.':
    '请打开 lazy-mcp ui 打印的网址，或粘贴其中的令牌。每次启动都会生成新令牌。',
  'That token was refused.': '令牌不正确。',
  Token: '令牌',
  Open: '打开',
  Close: '关闭',
  Cancel: '取消',
  Remove: '删除',
  Clear: '清除',
  'Loading…': '加载中…',
  'just now': '刚刚',
  '{count} more': '另外 {count} 个',
  'lazy-mcp does not answer. Is it still running?': 'lazy-mcp 没有响应。它还在运行吗？',

  // The dashboard
  'MCP servers': 'MCP 服务器',
  'The servers of row {source}, as they run in this DSH (process {pid}).':
    '{source} 行中的服务器在当前 DSH（进程 {pid}）里的状态。',
  'The servers of {source}, as they run for all clients of this hub (process {pid}, sessions: {sessions}).':
    '{source} 中的服务器在当前 hub（进程 {pid}，{sessions} 个会话）里为所有客户端运行的状态。',
  'The servers of {source}, as they run in this lazy-mcp ui (process {pid}). Your clients run copies of their own.':
    '{source} 中的服务器在当前 lazy-mcp ui（进程 {pid}）里的状态。各客户端运行的是它们自己的实例。',
  'No servers are configured yet.': '还没有配置服务器。',
  Servers: '服务器',
  Server: '服务器',
  State: '状态',
  Tools: '工具',
  Memory: '内存',
  'Native size': '原生大小',
  Listed: '目录更新于',
  Actions: '操作',
  Asleep: '休眠',
  Starting: '启动中',
  Running: '运行中',
  Failed: '失败',
  Disabled: '已禁用',
  'Wrong entry': '配置有误',
  Wake: '唤醒',
  Stop: '停止',
  Refresh: '刷新',
  Remote: '远程',
  'Run by clients': '由客户端运行',
  'One per client': '各客户端独立',
  'Server "{server}" is in a call. Stop it when that has ended.':
    '服务器 {server} 正在处理调用。请在调用结束后再停止。',
  'Server "{server}" is not shared, so each client starts its own.':
    '服务器 {server} 未设为 shared，各客户端会启动自己的实例。',
  'Server "{server}" runs on, since the hub keeps it for its clients.':
    'hub 仍在为客户端保留服务器 {server}，因此它继续运行。',
  'Last error': '最近的错误',
  'Bytes in every request': '每次请求携带的字节数',
  '{percent}% less': '减少 {percent}%',
  Native: '原生',
  'Not listed yet, so not counted: {count}': '{count} 个服务器尚无工具目录，未计入',
  'Search the tools as the model does': '像模型一样搜索工具',
  Search: '搜索',
  'Searching…': '搜索中…',
  'Showing {shown} of {total}. The model would read {bytes}.':
    '共 {total} 个，显示 {shown} 个。模型将读到 {bytes}。',

  // The form
  'Build a server entry': '生成服务器配置',
  'Fill in the form, or paste a config or a command line.': '填写表单，或粘贴一份配置、一条命令。',
  'New server': '新服务器',
  'Add server': '添加服务器',
  'Remove this server': '删除此服务器',
  'has a problem': '有错误',
  Name: '名称',
  Transport: '传输方式',
  'A command (stdio)': '命令（stdio）',
  'A URL (Streamable HTTP)': '网址（Streamable HTTP）',
  'A URL (the older SSE)': '网址（旧版 SSE）',
  Command: '命令',
  'No shell splits this. Give only the program here, and the rest as arguments.':
    '命令不经过 shell 拆分。这里只填程序，其余部分填到参数中。',
  'Working directory': '工作目录',
  Arguments: '参数',
  'Add argument': '添加参数',
  Environment: '环境变量',
  'Add variable': '添加变量',
  URL: '网址',
  Headers: '请求头',
  'Add header': '添加请求头',
  name: '名称',
  value: '值',
  'Read ${NAME} as an environment variable': '把 ${NAME} 当作环境变量读取',
  '{text} is plain text until you tick this.': '勾选之前，{text} 只是普通文本。',
  'Sleep and wake': '休眠与唤醒',
  Lifecycle: '生命周期',
  'Starts at first use, and stops when idle.': '首次使用时启动，空闲后停止。',
  'Starts at first use, and stays.': '首次使用时启动，之后保持运行。',
  'Starts with the host, and stays.': '随宿主启动，并保持运行。',
  'Idle minutes': '空闲分钟数',
  'Empty follows the lifecycle. 0 is never.': '留空则由生命周期决定，0 表示永不停止。',
  'Tool filters': '工具过滤',
  '* is the only wildcard, and exclude wins.': '通配符只有 *，排除优先于包含。',
  Include: '包含',
  Exclude: '排除',
  'Include a pattern': '添加包含规则',
  'Exclude a pattern': '添加排除规则',
  'Timeouts and failures': '超时与故障',
  'Call timeout': '调用超时',
  'Milliseconds. 0 is unlimited.': '单位为毫秒，0 表示不限。',
  'Stop the host from starting if this server cannot': '此服务器无法启动时，宿主也不启动',
  'Reconnect after a crash': '崩溃后重连',
  'First delay': '首次延迟',
  'Longest delay': '最长延迟',
  Attempts: '尝试次数',
  'Other fields': '其他字段',
  'These were pasted, and are kept as they are.': '这些字段来自粘贴的内容，将原样保留。',

  // Pasting
  'Paste a config': '粘贴配置',
  "Any client's JSON or TOML, cordis.yml rows, a URL, or a command line from a README.":
    '任意客户端的 JSON 或 TOML、cordis.yml 中的行、网址，或 README 里的命令。',
  'Pasted text': '粘贴的内容',
  'Fill the form': '填入表单',
  'That is over the limit of 4 MiB.': '内容超过了 4 MiB 的上限。',
  'No server was found. A server has a command or a url.': '没有找到服务器。服务器需要有 command 或 url。',
  'Paste one command, without pipes or redirections. No shell runs it.':
    '请只粘贴一条命令，不要带管道或重定向，因为它不经过 shell 运行。',
  'The option {flag} is not known here. Remove it, or paste the config.':
    '无法识别选项 {flag}。请删除它，或改为粘贴配置。',
  'No shell runs this, so write out what {text} stands for.':
    '命令不经过 shell 运行，请直接写出 {text} 的结果。',
  'A quote is not closed. Close it.': '有引号没有闭合，请补全。',

  // The output
  'Your entry': '你的配置',
  Format: '格式',
  Output: '输出',
  Copy: '复制',
  Copied: '已复制',
  Download: '下载',
  'The entry appears here as you type.': '配置会随着输入显示在这里。',
  'Correct the marked fields first:': '请先修正标出的字段：',
  'Write secrets as environment variables': '把密钥写成环境变量',
  'These variables stand for your secrets. Set them where the host starts:':
    '以下变量代替了你的密钥，请在启动宿主的环境里设置它们：',
  'DSH: the mcp-lazy row': 'DSH：mcp-lazy 行',
  'The lazy-mcp config file': 'lazy-mcp 配置文件',
  'DSH: native rows, as a patch': 'DSH：原生行（补丁）',
  'DSH: native rows, for cordis.yml': 'DSH：原生行（cordis.yml）',
  '{client}, wrapped': '{client}（包装）',
  'Put it in $DSH_HOME/profiles/NAME/cordis.patch.yml. If that has an mcp-lazy row, add these servers to its list: a second row would replace the first.':
    '放入 $DSH_HOME/profiles/NAME/cordis.patch.yml。若其中已有 mcp-lazy 行，请把这些服务器加入它的列表，否则后一行会覆盖前一行。',
  'Put it in the config.yml that lazy-mcp --help names, or pass it with --config.':
    '放入 lazy-mcp --help 给出的 config.yml，或用 --config 指定。',
  'Add it to $DSH_HOME/profiles/NAME/cordis.patch.yml, or pass it with --patch.':
    '加入 $DSH_HOME/profiles/NAME/cordis.patch.yml，或用 --patch 指定。',
  'Add these rows to the list in your own cordis.yml. For a profile, choose the patch.':
    '把这些行加入你自己的 cordis.yml。若用于 profile，请选择补丁格式。',
  'Merge it into {key} in {file}, and restart {client}.': '合并到 {file} 的 {key} 中，然后重启 {client}。',
  'The native client cannot let a server sleep, or filter its tools. It starts every server at boot, the first request waits for them, and every tool is in every request. A wrong entry stops DSH from booting.':
    '原生客户端不能让服务器休眠，也不能过滤工具。它在启动时运行所有服务器，首个请求要等它们就绪，且每次请求都携带全部工具。一条配置有误，DSH 就无法启动。',
  'The native client needs a whole maxAttempts, and a maxDelayMs under 24 days.':
    '原生客户端要求 maxAttempts 为整数，且 maxDelayMs 小于 24 天。',
  'The native client cannot speak SSE.': '原生客户端不支持 SSE。',
  'The native client does not expand ~. Write the full path.': '原生客户端不会展开 ~，请填写完整路径。',
  'Left out, as this format has no place for it: {fields}.': '此格式不支持以下字段，已省略：{fields}。',
  'This transport cannot be written for {client}. Use our config file.':
    '无法为 {client} 写出这种传输方式，请改用 lazy-mcp 配置文件。',
  '{client} does not document {fields}, and may ignore it.':
    '{client} 的文档中没有 {fields}，它可能会被忽略。',
  'A remote server has no process here, so it is not wrapped.': '远程服务器在本机没有进程，因此无需包装。',
  '{client} would read {text} as a variable, and has no way to escape it.':
    '{client} 会把 {text} 当作变量，且无法转义。',
  '{client} cannot fill in {name} there. Use our config file.':
    '{client} 无法在该位置填入 {name}，请改用 lazy-mcp 配置文件。',
  '{client} cannot read a variable there, so a secret is written as typed. Keep the file private.':
    '{client} 无法在该位置读取变量，密钥只能按原文写入。请勿公开此文件。',
  'Only {client} can fill in {text}. Here it is plain text.':
    '只有 {client} 能填入 {text}，在这里它只是普通文本。',
  'Only DSH can evaluate a !!js value. Replace it, or choose a DSH format.':
    '只有 DSH 能对 !!js 求值。请替换它，或选择 DSH 格式。',

  // Test and Save
  'Try it': '试运行',
  Test: '测试',
  'Starts the server, lists its tools, and stops it.': '启动服务器，列出工具，然后停止。',
  'Starting the server…': '正在启动服务器…',
  'The entry has changed since this test.': '测试之后配置已有改动。',
  'Only DSH can evaluate a !!js value. Replace it to test this entry.':
    '只有 DSH 能对 !!js 求值。替换它之后才能测试。',
  'Start time': '启动耗时',
  'Filter the tools': '筛选工具',
  'Choose a tool to call it.': '选择一个工具即可调用。',
  'Arguments as JSON': 'JSON 参数',
  Call: '调用',
  Answer: '结果',
  Answered: '已返回',
  'Save to the config': '保存到配置文件',
  Changes: '改动',
  '{file} holds these servers already.': '{file} 中已有这些服务器。',
  'This is the change to {file}, with secrets hidden.': '以下是对 {file} 的改动，密钥已隐藏。',
  'It updates: {names}.': '将更新：{names}。',
  'The form leaves these stored fields blank, so they stay:': '以下已保存的字段在表单中留空，将予以保留：',
  'These belong to the stored command or URL. Remove them, or save under another name.':
    '以下字段属于原来的命令或网址。请删除它们，或换一个名称保存。',
  'The key {name} holds another server. Choose another name.':
    '键 {name} 已被另一个服务器占用。请换一个名称。',
  'Another tab has opened Save since. Check the change again.': '另一个标签页也打开了保存。请重新核对改动。',
  'Write the file': '写入文件',
  'Saved.': '已保存。',
  'The old file is kept as {file}.': '原文件已备份为 {file}。',
}

/** The schema's messages. */
export const CHINESE_PROBLEMS: [RegExp, string][] = [
  [/^must be 1 to 32 .*/, '须为 1 到 32 个字母、数字、_ 或 -。请重新命名。'],
  [/^is taken by .*/, '与前面的服务器重名。请修改其中一个。'],
  [/^is missing\. Add the program.*/, '未填写。请填写要运行的程序；远程服务器请改用网址。'],
  [/^is missing\..*/, '未填写。请补上。'],
  [/^has no value.*/, '没有值。请填写。'],
  [/^is empty.*/, '为空。请填写或删除。'],
  [/^must be a URL .*/, '须为以 http:// 或 https:// 开头的网址。'],
  [/^is not a variable name.*/, '不是有效的变量名。名称不能为空，也不能含空格或 =。'],
  [/^is not a header name.*/, '不是有效的请求头名称。名称不能为空，也不能含空格或冒号。'],
  [/^holds a line break .*/, '含有换行或 HTTP 无法发送的字符。请删除。'],
  [/^holds a NUL .*/, '含有 NUL 字符。请删除。'],
  [/^must be a number of milliseconds, (\d+) .*/, '须为不小于 $1 的毫秒数。'],
  [/^must be a number of minutes, (\d+) .*/, '须为不小于 $1 的分钟数。'],
  [/^must be a number of attempts, (\d+) .*/, '须为不小于 $1 的次数。'],
  [/^is above maxDelayMs.*/, '大于 maxDelayMs。请调小。'],
  [/^must be one of (.*)/, '须为以下之一：$1。'],
  [/^must be true or false/, '须为 true 或 false。'],
  [/^must be text.*/, '须为文本。'],
  [/^must be a list.*/, '须为列表。请清空后逐项添加。'],
  [/^must be a map.*/, '须为键值对。请清空后逐项添加。'],
  [/^is not a known field\. Did you mean (.*)\?/, '不是已知字段。是否想写 $1？'],
  [/^is not a known field.*/, '不是已知字段。请删除。'],
  [/^appears twice.*/, '出现了两次。请删除一个。'],
  [/^would be run as code.*/, '会被 DSH 当作代码执行。请重新命名。'],
]
