import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import type { ServerResponse } from 'node:http'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { nodeForDsh } from '../../scripts/nodes.js'
import { listen } from './http.ts'
import { ROOT } from './paths.ts'
import type { Workspace } from './workspace.ts'

export const DSH_NODE: string | undefined = nodeForDsh()
export const DSH_MODULES = join(ROOT, 'test/dsh-host/node_modules')
const DSH_BIN = join(DSH_MODULES, '@deepseek-ai/dsh/lib/bin.js')

export function dshEnv(home: string, node = DSH_NODE!) {
  const PATH = [dirname(node), join(DSH_MODULES, '.bin'), process.env.PATH].join(':')
  return { PATH, DSH_HOME: home, DSH_TELEMETRY_DISABLED: '1', DEEPSEEK_API_KEY: 'not-a-real-key' }
}

/** Packs the project, and installs the tarball into a fresh DSH home as a user would. */
export function installIntoDsh() {
  const folder = mkdtempSync(join(tmpdir(), 'lazy-mcp-dsh-'))
  const pack = ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder]
  const tarball = join(folder, execFileSync('npm', pack, { cwd: ROOT, encoding: 'utf8' }).trim())
  const home = join(folder, 'dsh')
  const env = {
    ...dshEnv(home),
    HOME: folder,
    npm_config_update_notifier: 'false',
    npm_config_offline: 'true',
  }
  execFileSync(DSH_NODE!, [DSH_BIN, 'plugin', '--profile', 'headless', 'add', tarball], {
    env,
    cwd: folder,
    stdio: 'pipe',
  })
  return { home, tarball, remove: () => rmSync(folder, { recursive: true, force: true }) }
}

export type ToolCall = [name: string, args: unknown]

/** What the scripted model does next: one call, or several at once. A function sees the results so far. */
export type Step =
  ToolCall | ToolCall[] | ((results: string[]) => ToolCall | ToolCall[] | Promise<ToolCall | ToolCall[]>)

/** Real DSH, headless, in a workspace of its own, with a scripted model. */
export class Dsh {
  readonly home: string
  readonly env: NodeJS.ProcessEnv
  /** The body of each request to the model. */
  requests: any[] = []
  pid = 0
  spawnedAt = 0
  #url?: string
  #model?: (response: ServerResponse, body: string) => Promise<void>

  /** `installed` is a home to copy, from `installIntoDsh`. Without it, DSH has no plugin of ours. */
  constructor(
    readonly w: Workspace,
    installed?: string,
    readonly node = DSH_NODE!,
  ) {
    this.home = w.path('dsh')
    this.env = { ...w.env, ...dshEnv(this.home, node) }
    if (installed) cpSync(installed, this.home, { recursive: true, verbatimSymlinks: true })
  }

  /**
   * Replaces the profile's patch file. Text is written as it is. It takes one step, since a running DSH may read
   * a file that is written in place while it is empty, and its watcher drops a second change within 50 ms.
   */
  patch(rows: object[] | string, profile = 'headless') {
    const file = join(this.home, 'profiles', profile, 'cordis.patch.yml')
    mkdirSync(dirname(file), { recursive: true })
    renameSync(this.w.write('next-patch.yml', rows), file)
    return file
  }

  /** Sets our row's config, or its list of servers. */
  configure(config: object, ...otherRows: object[]) {
    this.patch([
      { id: 'mcp-lazy', config: Array.isArray(config) ? { servers: config } : config },
      ...otherRows,
    ])
  }

  /** A patch that inserts a plugin with the given `apply(ctx)` body. */
  plugin(id: string, body: string) {
    const source = `export const inject = ['tools']\nexport function apply(ctx) {\n${body}\n}\n`
    return { insert: [{ id, name: this.w.write(`${id}.mjs`, source) }] }
  }

  /** Lets the profile use a package of the pinned host that DSH itself does not depend on. */
  link(name: string) {
    const path = join(this.home, 'profiles/headless/node_modules', name)
    mkdirSync(dirname(path), { recursive: true })
    symlinkSync(join(DSH_MODULES, name), path)
  }

  /** Runs one turn. `results` has the text of each tool result, in order. */
  async run(steps: Step[], env: NodeJS.ProcessEnv = {}) {
    this.requests = []
    let failure: unknown
    this.#model = async (response, body) => {
      const step = steps[this.requests.push(JSON.parse(body)) - 1]
      let calls: ToolCall[] = []
      try {
        const next = typeof step === 'function' ? await step(this.results) : (step ?? [])
        calls = (typeof next[0] === 'string' ? [next] : next) as ToolCall[]
      } catch (error) {
        failure = error
      }
      response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .end(completion(calls, this.requests.length))
    }
    // One address for all runs: servers inherit it, and another would make a new launch.
    this.#url ??= await listen(this.w, (_request, response, body) => this.#model?.(response, body))
    const url = this.#url
    const quiet = this.w.write('no-title.yml', [{ id: 'session-title-llm', disabled: true }])
    this.spawnedAt = performance.now()
    const child = spawn(this.node, [DSH_BIN, '--profile', 'headless', '--patch', quiet, 'Do the task.'], {
      env: { ...this.env, DEEPSEEK_BASE_URL: url, DEEPSEEK_SEARCH_BASE_URL: url, ...env },
      cwd: this.w.folder,
      stdio: ['ignore', 'ignore', 'pipe'],
    })
    this.pid = child.pid!
    this.w.onDispose(() => child.kill('SIGKILL'))
    let stderr = ''
    child.stderr.on('data', (chunk) => {
      stderr += chunk
    })
    const [code] = await once(child, 'close')
    if (failure) throw failure
    return { code, stderr, results: this.results, requests: this.requests }
  }

  get results(): string[] {
    return (this.requests.at(-1)?.messages ?? [])
      .filter(({ role }) => role === 'tool')
      .map(({ content }) => content)
  }
}

export function toolNames(request): string[] {
  return request.tools.map((tool) => tool.function.name)
}

function completion(calls: ToolCall[], turn: number) {
  const toolCalls = calls.map(([name, args], index) => ({
    index,
    id: `call_${turn}_${index}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }))
  const choices = [
    { index: 0, delta: calls.length > 0 ? { tool_calls: toolCalls } : { content: 'Done.' } },
    { index: 0, delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' },
  ]
  return `${choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join('')}data: [DONE]\n\n`
}
