import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fixture, LAZY_MCP } from './paths.ts'
import { Peer } from './peer.ts'

export interface RunOptions {
  env?: NodeJS.ProcessEnv
  cwd?: string
  input?: string
}

/** A temporary home, cache and working directory, and the processes started in them. */
export class Workspace {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'lazy-mcp-test-')))
  readonly cache = this.path('cache')
  readonly env: NodeJS.ProcessEnv = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: this.path('home'),
    TMPDIR: this.path('tmp'),
    LAZY_MCP_CACHE_DIR: this.cache,
  }
  readonly #cleanUps: (() => unknown)[] = []

  constructor() {
    for (const name of ['home', 'tmp']) mkdirSync(this.path(name))
  }

  path(...parts: string[]) {
    return join(this.folder, ...parts)
  }

  write(name: string, content: string | Buffer | object, mode?: number) {
    const path = this.path(name)
    mkdirSync(dirname(path), { recursive: true })
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content)
    writeFileSync(path, isRaw ? content : JSON.stringify(content, null, 2), { mode })
    return path
  }

  /** The command line of the scripted server, which logs under `name`. */
  scriptedCommand(name: string, behaviour: object = {}) {
    return [
      process.execPath,
      fixture('scripted-server.js'),
      JSON.stringify({ name, log: this.path(`${name}.log`), ...behaviour }),
    ]
  }

  /** A config entry for the scripted server. */
  scripted(name: string, behaviour: object = {}, fields: object = {}) {
    const [command, ...args] = this.scriptedCommand(name, behaviour)
    return { serverName: name, command, args, ...fields }
  }

  /** What a scripted server logged: each start, and each message that it received. */
  events(name: string): any[] {
    const path = this.path(`${name}.log`)
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []
    return lines.map((line) => JSON.parse(line))
  }

  /** The process id of each start. */
  starts(name: string): number[] {
    return this.events(name).flatMap((event) => event.started ?? [])
  }

  received(name: string, method: string) {
    return this.events(name).filter((event) => event.method === method)
  }

  peer(command: string[], options: RunOptions = {}) {
    const peer = new Peer(command, { env: { ...this.env, ...options.env }, cwd: options.cwd ?? this.folder })
    this.onDispose(() => {
      peer.child.kill()
      return peer.exited
    })
    return peer
  }

  /** Starts `lazy-mcp serve` over a config, or a list of servers, and shakes hands. */
  async serve(config: object, options: RunOptions = {}) {
    const peer = this.peer([...LAZY_MCP, 'serve', '--config', this.config(config)], options)
    await peer.initialize()
    return peer
  }

  /** Each config gets its own file. */
  config(config: object) {
    const name = `config-${Math.random().toString(36).slice(2)}.json`
    return this.write(name, Array.isArray(config) ? { servers: config } : config)
  }

  async run([command, ...args]: string[], options: RunOptions = {}) {
    const child = spawn(command, args, {
      env: { ...this.env, ...options.env },
      cwd: options.cwd ?? this.folder,
    })
    this.onDispose(() => child.kill())
    child.stdin.on('error', () => {}).end(options.input)
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    return { stdout, stderr, code: code as number | null }
  }

  cli(args: string[], options: RunOptions = {}) {
    return this.run([...LAZY_MCP, ...args], options)
  }

  onDispose(cleanUp: () => unknown) {
    this.#cleanUps.push(cleanUp)
  }

  async dispose() {
    for (const cleanUp of this.#cleanUps.reverse()) await cleanUp()
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 })
  }
}
