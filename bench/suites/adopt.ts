import { inWorkspace, race, report, timed } from '../measure.ts'

/** The least that any editor of the file must do, with no care for its form. */
const BASELINE = `const text = fs.readFileSync(process.argv[1], 'utf8'); JSON.stringify(JSON.parse(text), null, 2)`

/** A whole `lazy-mcp adopt` preview of Claude Code's file, beside a Node process that parses and prints it. */
export default function benchAdopt() {
  return inWorkspace(async (w) => {
    for (const [servers, megabytes] of [
      [5, 0.05],
      [200, 5],
    ]) {
      const file = w.write('home/.claude.json', claudeFile(servers, megabytes))
      const preview =
        (action: string, ...flags: string[]) =>
        async () => ({
          ms: await timed(async () => {
            const { stdout } = await w.cli(['adopt', ...flags])
            if (stdout.split(`: ${action}`).length - 1 !== servers)
              throw new Error(`Not all servers were ${action}.`)
          }),
        })
      const { wrap, gateway, plain } = await race(7, {
        wrap: preview('wrapped'),
        gateway: preview('moved', '--gateway'),
        plain: async () => ({ ms: await timed(() => w.run([process.execPath, '-e', BASELINE, file])) }),
      })
      const what = `${megabytes} MB, ${servers} servers`
      const target = megabytes === 5 ? 'under 1000' : ''
      report('JSON.parse', [
        [`preview, ${what} (ms)`, wrap.ms, plain.ms, target],
        [`preview of --gateway, ${what} (ms)`, gateway.ms, plain.ms, target],
      ])
    }
  })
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
