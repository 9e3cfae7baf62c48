import { stringify } from 'yaml'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, race, report, timed } from '../measure.ts'

/** The least that any editor of the file must do, with no care for its form. */
const PREVIEW = `const file = process.argv[1], text = JSON.stringify(JSON.parse(fs.readFileSync(file, 'utf8')), null, 2)`
const WRITE = `${PREVIEW}; fs.writeFileSync(file + '.new', text, { flush: true })`

const SIZES = [
  [5, 0.05],
  [50, 0.5],
  [200, 5],
]

/** Whole runs of `lazy-mcp adopt` on Claude Code's file, beside a Node process that parses and prints it. */
export default function benchAdopt() {
  return inWorkspace(async (w) => {
    for (const [servers, megabytes] of SIZES) {
      const file = w.write('home/.claude.json', claudeFile(servers, megabytes))
      const node = (script: string) => timed(() => w.run([process.execPath, '-e', script, file]))
      const { wrap, gateway, plain } = await race(5, {
        wrap: () => adoptAndUndo(w, servers, 'wrapped', []),
        gateway: () => adoptAndUndo(w, servers, 'moved', ['--gateway']),
        async plain() {
          const [preview, write] = [await node(PREVIEW), await node(WRITE)]
          return { preview, write, undo: write }
        },
      })
      const what = `${megabytes} MB, ${servers} servers`
      const target = megabytes === 5 ? 'under 1000' : ''
      const steps = ['preview', 'write', 'undo'] as const
      report(
        'JSON.parse',
        steps.flatMap((step) => [
          [`${step}, ${what} (ms)`, wrap[step], plain[step], target],
          [`${step} of --gateway, ${what} (ms)`, gateway[step], plain[step], target],
        ]),
      )
    }
    await benchConfig(w)
  })
}

async function adoptAndUndo(w: Workspace, servers: number, action: string, flags: string[]) {
  const run = (expected: string, ...args: string[]) =>
    timed(async () => {
      const { stdout } = await w.cli(['adopt', ...args])
      if (stdout.split(`: ${expected}`).length - 1 !== servers)
        throw new Error(`Not all servers were ${expected}.`)
    })
  return {
    preview: await run(action, ...flags),
    write: await run(action, '--write', ...flags),
    undo: await run('restored', '--undo', '--write'),
  }
}

/** What reading the config adds to every command. Its servers are off, so that status does nothing else. */
async function benchConfig(w: Workspace) {
  const status = (name: string, text: string) => {
    const file = w.write(name, text)
    return async () => ({ ms: await timed(() => w.cli(['status', '--config', file])) })
  }
  for (const count of [5, 50, 500]) {
    const entries = Object.entries(claudeFile(count, 0).mcpServers)
    const servers = entries.map(([serverName, entry]) => ({ serverName, ...entry, disabled: true }))
    const { yaml, json, none } = await race(9, {
      yaml: status('config.yml', stringify({ servers })),
      json: status('config.json', JSON.stringify({ servers }, null, 2)),
      none: status('empty.yml', ''),
    })
    report('empty config', [
      [`status, YAML of ${count} servers (ms)`, yaml.ms, none.ms],
      [`status, JSON of ${count} servers (ms)`, json.ms, none.ms],
    ])
  }
}

/** Most of a real file is per-project state. */
function claudeFile(servers: number, megabytes: number) {
  const project = (n: number) => ({
    allowedTools: [],
    history: Array.from({ length: 20 }, (_, line) => ({
      display: `Prompt ${line} of project ${n}: find out why the build fails, and fix it without changing the tests`,
      pastedContents: {},
    })),
    mcpServers: {},
    hasTrustDialogAccepted: true,
    lastCost: n / 7,
  })
  const count = Math.ceil((megabytes * 1e6) / JSON.stringify({ projects: { p: project(0) } }, null, 2).length)
  const mapOf = (length: number, entry: (n: number) => [string, object]) =>
    Object.fromEntries(Array.from({ length }, (_, n) => entry(n)))
  return {
    projects: mapOf(count, (n) => [`/home/me/project-${n}`, project(n)]),
    mcpServers: mapOf(servers, (n) => [
      `server-${n}`,
      {
        type: 'stdio',
        command: 'npx',
        args: ['-y', `package-${n}`],
        env: { API_TOKEN: `secret-value-${n}` },
      },
    ]),
  }
}
