import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { inject } from 'vitest'
import { protectedServer } from '../auth/support.ts'
import { TARBALL } from '../install/commands.ts'
import { DSH_MODULES, DSH_NODE, dshEnv } from '../support/dsh.ts'
import { BIN, realEntry, realServer } from '../support/paths.ts'
import { eventually } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

export const CONFIG = 'home/.config/lazy-mcp/config.yml'

/** Someone who follows the docs, in an empty home that has all that the docs take for granted. */
export class Reader {
  private constructor(
    readonly w: Workspace,
    readonly tracker: Awaited<ReturnType<typeof protectedServer>>,
  ) {}

  static async in(w: Workspace) {
    const reader = new Reader(w, await protectedServer(w))
    const { PATH, DSH_HOME: _default, ...forDsh } = dshEnv('')
    Object.assign(w.env, forDsh, {
      PATH: `${w.path('bin')}:${w.env.PATH}`,
      npm_config_prefix: w.path('global'),
      npm_config_offline: 'true',
      npm_config_update_notifier: 'false',
      BROWSER: reader.program('browser', `exec node -e 'fetch(process.argv[1])' "$1"`),
      LAZY_MCP_TOKEN: 'a-token-that-the-reader-chose',
      TRACKER_TOKEN: 'tracker-token',
      TRACKER_CLIENT_SECRET: 'tracker-secret',
      GITHUB_TOKEN: 'github-token',
    })
    reader.tracker.state.access.set('tracker-token', { user: 'ann', scope: 'read' })
    reader.program('dsh', `PATH="${PATH}" exec "${DSH_NODE}" "${join(DSH_MODULES, '.bin/dsh')}" "$@"`)
    symlinkSync(BIN, w.path('bin/lazy-mcp'))
    for (const name of ['tracker-mcp', 'github-mcp-server', 'python'])
      reader.program(name, `exec node "${realServer('memory')}"`)
    reader.program('pass', 'echo tracker-token')
    w.write('home/.gitconfig', '[tracker]\nworkspace = acme\n')
    w.write('package.json', { private: true })
    w.write('global/lib/.keep', '')
    for (const name of ['memory', 'filesystem', 'everything']) reader.#offerToNpx(name)
    const memory = { ...realEntry('memory'), env: { MEMORY_FILE_PATH: w.path('memory.jsonl') } }
    w.write(CONFIG, { servers: [memory, realEntry('everything')] })
    return reader
  }

  program(name: string, script: string) {
    return this.w.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755)
  }

  takeTarball() {
    copyFileSync(inject('tarball'), this.w.path(TARBALL))
  }

  /** Points the docs' made-up host at the mock. */
  localize(text: string) {
    return text.replaceAll('https://tracker.example/mcp', this.tracker.url)
  }

  /** Runs a shell command, which must succeed. */
  async run(command: string, cwd?: string) {
    const { code, stdout, stderr } = await this.w.run(['sh', '-ec', command], { cwd })
    if (code !== 0) throw new Error(`${command}\nexited with ${code}:\n${stdout}\n${stderr}`)
    return stdout
  }

  /** Starts a command that listens, on a free port in place of its own. Returns the URL that it prints. */
  async listen(command: string) {
    const onFreePort = command.replace(/(--http|--port) \d+/, '$1 0')
    const child = spawn('sh', ['-c', `exec ${onFreePort}`], { env: this.w.env, cwd: this.w.folder })
    const closed = once(child, 'close')
    this.w.onDispose(() => child.kill() && closed)
    let stderr = ''
    child.stderr.on('data', (chunk) => {
      stderr += chunk
    })
    return eventually(() => {
      const [url] = /http:\/\/\S+(?=\s)/.exec(stderr) ?? []
      if (!url) throw new Error(`${command} printed no URL:\n${stderr}`)
      return url
    }, 60_000)
  }

  /** The real npx finds a package in the project, and so needs no registry. */
  #offerToNpx(server: string) {
    const { name, version } = JSON.parse(readFileSync(join(realServer(server), '../../package.json'), 'utf8'))
    const bin = `mcp-server-${server}`
    this.w.write(`node_modules/${name}/package.json`, { name, version, bin: { [bin]: 'bin.mjs' } })
    const source = `#!/usr/bin/env node\nimport '${pathToFileURL(realServer(server))}'\n`
    mkdirSync(this.w.path('node_modules/.bin'), { recursive: true })
    symlinkSync(
      this.w.write(`node_modules/${name}/bin.mjs`, source, 0o755),
      this.w.path('node_modules/.bin', bin),
    )
  }
}
