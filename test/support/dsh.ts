import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { modelReply, resultsIn, type ToolCall } from './dsh-model.ts'
import { DSH_MODULES, RELEASE, since } from './dsh-release.ts'
import { listen } from './http.ts'
import { ROOT } from './paths.ts'
import type { Workspace } from './workspace.ts'

export { type ToolCall, toolNames } from './dsh-model.ts'
export { DSH_MODULES, DSH_NODE } from './dsh-release.ts'

/** The environment that turns Code Mode on. From 0.2, anything short of full access needs a sandbox from the system. */
export const CODE_MODE = {
  DSH_TOOLS_MODE: since('0.1.5') ? 'ptc' : 'code',
  DSH_PERMISSION_MODE: 'danger-full-access',
}

export function dshEnv(home: string, release = RELEASE) {
  const PATH = [...release.folders, process.env.PATH].join(':')
  return { PATH, DSH_HOME: home, DSH_TELEMETRY_DISABLED: '1', DEEPSEEK_API_KEY: 'not-a-real-key' }
}

/** Packs the project, and installs the tarball into a fresh DSH home as a user would. */
export function installIntoDsh(release = RELEASE) {
  const folder = mkdtempSync(join(tmpdir(), 'lazy-mcp-dsh-'))
  const pack = ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder]
  const tarball = join(folder, execFileSync('npm', pack, { cwd: ROOT, encoding: 'utf8' }).trim())
  const home = join(folder, 'dsh')
  const env = {
    ...dshEnv(home, release),
    HOME: folder,
    npm_config_update_notifier: 'false',
    npm_config_offline: 'true',
  }
  const [command, ...script] = release.command
  execFileSync(command, [...script, 'plugin', '--profile', 'headless', 'add', tarball], {
    env,
    cwd: folder,
    stdio: 'pipe',
  })
  return { home, tarball, remove: () => rmSync(folder, { recursive: true, force: true }) }
}

/** What the scripted model does next: one call, or several at once. A function sees the results so far. */
export type Step =
  ToolCall | ToolCall[] | ((results: string[]) => ToolCall | ToolCall[] | Promise<ToolCall | ToolCall[]>)

/** Real DSH, headless, in a workspace of its own, with a scripted model. */
export class Dsh {
  readonly home: string
  readonly env: NodeJS.ProcessEnv
  /** The body of each request to the model. */
  requests: any[] = []
  /** Answers a request that offers no tools, such as that of the Auto preset's reviewer. */
  answerAside?: (request: any) => string
  pid = 0
  spawnedAt = 0
  #url?: string
  #replies = 0
  #failure?: unknown
  /** Rows of a `--patch` file, which `patch` leaves alone. The title would be a request of its own. */
  readonly overlay: object[] = [{ id: 'session-title-llm', disabled: true }]
  #model?: (request: IncomingMessage, response: ServerResponse, body: string) => Promise<unknown>

  /** `installed` is a home to copy, from `installIntoDsh`. Without it, DSH has no plugin of ours. */
  constructor(
    readonly w: Workspace,
    installed?: string,
    readonly release = RELEASE,
  ) {
    this.home = w.path('dsh')
    this.env = { ...w.env, ...dshEnv(this.home, release) }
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

  /** Makes the headless profile apply edits live, as `web` does. From 0.1.5 it reads them only at its start. */
  followEdits() {
    if (since('0.2', this.release)) this.overlay.push({ id: 'hmr', disabled: false })
    else if (since('0.1.5', this.release)) {
      const file = 'dsh/profiles/headless/package.json'
      const manifest = JSON.parse(readFileSync(this.w.path(file), 'utf8'))
      manifest.dsh.profile.patchReload = 'live'
      this.w.write(file, manifest)
    }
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

  /** Serves a model that takes these steps. Gives the environment that points DSH at it. */
  async script(steps: Step[]) {
    this.requests = []
    this.#failure = undefined
    this.#model = async ({ url = '' }, response, body) => {
      // Without an API for files, DSH sends its images inline.
      if (url.includes('/files')) return response.writeHead(404).end()
      const request = JSON.parse(body)
      const reply = (calls: ToolCall[], text?: string) =>
        response
          .writeHead(200, { 'content-type': 'text/event-stream' })
          .end(modelReply(url, calls, ++this.#replies, text))
      if (!request.tools) return reply([], this.answerAside?.(request))
      const step = steps[this.requests.push(request) - 1]
      let calls: ToolCall[] = []
      try {
        const next = typeof step === 'function' ? await step(this.results) : (step ?? [])
        calls = (typeof next[0] === 'string' ? [next] : next) as ToolCall[]
      } catch (error) {
        this.#failure = error
      }
      return reply(calls)
    }
    // One address for all runs: servers inherit it, and another would make a new launch.
    this.#url ??= await listen(this.w, (...exchange) => this.#model?.(...exchange))
    return { DEEPSEEK_BASE_URL: this.#url, DEEPSEEK_SEARCH_BASE_URL: this.#url }
  }

  /** Runs one turn. `results` has the text of each tool result, in order. */
  async run(steps: Step[], env: NodeJS.ProcessEnv = {}, flags: string[] = []) {
    const model = await this.script(steps)
    const overlay = this.w.write('overlay.yml', this.overlay)
    const [command, ...script] = this.release.command
    this.spawnedAt = performance.now()
    const child = spawn(
      command,
      [...script, '--profile', 'headless', '--patch', overlay, ...flags, 'Do the task.'],
      {
        env: { ...this.env, ...model, ...env },
        cwd: this.w.folder,
        stdio: ['ignore', 'ignore', 'pipe'],
      },
    )
    this.pid = child.pid!
    this.w.onDispose(() => child.kill('SIGKILL'))
    let stderr = ''
    child.stderr.on('data', (chunk) => {
      stderr += chunk
    })
    const [code] = await once(child, 'close')
    if (this.#failure) throw this.#failure
    return { code, stderr, results: this.results, requests: this.requests }
  }

  get results(): string[] {
    return resultsIn(this.requests.at(-1))
  }
}
