import type { Calls } from '../real/servers.ts'
import { listen } from '../support/http.ts'
import type { Workspace } from '../support/workspace.ts'

export interface PythonServer extends Calls {
  /** What follows `uvx`. Together they cover the usual ways to name a package. */
  args: string[]
  /** It is on version 1 of the Python SDK, which has no modern era. */
  isLegacy?: boolean
}

/** Each prepares what its server works on, in the workspace. The versions are in host/. */
export const SERVERS: Record<string, (w: Workspace) => PythonServer | Promise<PythonServer>> = {
  time: () => ({
    args: ['mcp-server-time==2026.10.19', '--local-timezone=Asia/Shanghai'],
    // The answer holds the date, which must not change during the test.
    works: [
      ['convert_time', { source_timezone: zoneFarFromMidnight(), time: '12:00', target_timezone: 'UTC' }],
    ],
    fails: [['get_current_time', { timezone: 'Nowhere/City' }]],
  }),
  async git(w) {
    const repo_path = w.path('repo')
    w.write('repo/茶.txt', 'one\r\n二\n')
    const script = 'git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Tea'
    await w.run(['sh', '-c', script], { cwd: repo_path })
    w.write('repo/茶.txt', 'three 🍵\n')
    return {
      args: ['mcp-server-git@2026.10.19', '--repository', repo_path],
      works: [
        ['git_log', { repo_path }],
        ['git_diff_unstaged', { repo_path }],
        ['git_add', { repo_path, files: ['茶.txt'] }],
        ['git_reset', { repo_path }],
        // This one leaves `git cat-file` running below the server.
        ['git_show', { repo_path, revision: 'HEAD' }],
      ],
      fails: [['git_show', { repo_path, revision: 'missing' }]],
    }
  },
  async fetch(w) {
    const origin = await listen(w, ({ url }, response) =>
      response
        .writeHead(url === '/tea' ? 200 : 404, { 'content-type': 'text/plain; charset=utf-8' })
        .end('绿茶'),
    )
    return {
      args: ['mcp-server-fetch', '--allow-private-ips'],
      works: [['fetch', { url: `${origin}/tea` }]],
      fails: [
        ['fetch', { url: `${origin}/coffee` }],
        ['fetch', { url: 'not a URL' }],
      ],
    }
  },
  excel: (w) => ({
    args: ['excel-mcp-server@latest', 'stdio', '--allow-dir', w.path('home')],
    works: [['list_workbooks', { directory: w.path('home') }]],
    fails: [['describe_workbook', { path: w.path('home/missing.xlsx') }]],
  }),
  duckdb: () => ({
    args: ['mcp-server-motherduck', '--db-path', ':memory:', '--read-write'],
    works: [
      [
        'execute_query',
        { sql: "create or replace table tea as select '绿茶' as name, 80.0::double as heat" },
      ],
      ['execute_query', { sql: 'select * from tea' }],
      ['list_columns', { table: 'tea' }],
    ],
    fails: [['execute_query', {}]],
  }),
  word: () => ({
    args: ['--from', 'office-word-mcp-server', 'word_mcp_server'],
    works: [
      ['create_document', { filename: 'tea.docx' }],
      ['add_paragraph', { filename: 'tea.docx', text: '绿茶' }],
      ['get_document_text', { filename: 'tea.docx' }],
    ],
    fails: [['add_table', { filename: 'tea.docx', rows: 'two' }]],
  }),
  sqlite: () => ({
    args: ['--with', 'mcp<2', 'mcp-server-sqlite', '--db-path', 'tea.db'],
    isLegacy: true,
    works: [
      ['read_query', { query: "select '绿茶' as name" }],
      ['append_insight', { insight: 'Tea is hot.' }],
    ],
    fails: [['describe_table', {}]],
  }),
  calculator: () => ({
    args: ['mcp-server-calculator'],
    isLegacy: true,
    works: [['calculate', { expression: '2 ** 80' }]],
    fails: [['calculate', { expression: '1 / 0' }]],
  }),
}

function zoneFarFromMidnight() {
  const hour = new Date().getUTCHours()
  return hour >= 6 && hour < 18 ? 'UTC' : 'Etc/GMT-12'
}
