import { cpSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { adopt, read, snapshot } from '../adopt/support.ts'
import { startHub } from '../support/hub.ts'
import { LAZY_MCP, ROOT } from '../support/paths.ts'
import { describe, expect, test } from '../support/test.ts'
import { atEachStep, failingDisk, KINDS } from './disk.ts'

const SERVERS = { mcpServers: { s: { command: 'npx' } } }
const LARGE = { ...SERVERS, history: 'x'.repeat(263_000) }
const MOVE = ['--gateway', '--write']
const UNDO = ['--undo', '--write']

test('no source file writes in any other way', () => {
  const writes = /\b(?:writeFile|appendFile|copyFile|createWriteStream|cp|rename|truncate)(?:Sync)?\(/
  const writers = Object.entries(snapshot(join(ROOT, 'src'))).filter(([, text]) => writes.test(text))
  expect(writers.map(([name]) => name)).toEqual(['support/write-whole.ts'])
})

describe.for([
  ['short', false],
  ['ENOSPC', true],
  ['EPERM', false],
] as const)('%s at each step (for good: %s)', ([kind, stays]) => {
  test.for(['adopt', 'undo'] as const)(
    'of %s leaves whole files, and a rerun finishes',
    async (job, { w }) => {
      const state = () => snapshot(w.path('home'), /\.bak-[\w-]+$|adopt-undo\.json$/)
      w.write('home/.cursor/mcp.json', SERVERS)
      if (job === 'undo') await adopt(w, MOVE)
      const [args, before] = [job === 'adopt' ? MOVE : UNDO, state()]
      cpSync(w.path('home'), w.path('start'), { recursive: true })
      await adopt(w, args)
      const after = state()
      const wholeTexts = [...Object.values(before), ...Object.values(after)]

      const attempt = async (disk) => {
        rmSync(w.path('home'), { recursive: true })
        cpSync(w.path('start'), w.path('home'), { recursive: true })
        const { code, stderr } = await adopt(w, args, disk)
        if (!disk.wasHit()) return expect(code).toBe(0)
        expect(code).not.toBe(0)
        expect(stderr).toMatch(/cannot write the (?:file|backup): the (?:disk is full|system refused)/)
        if (stderr.includes('No file was changed')) expect(state()).toEqual(before)
        else expect(stays && stderr).toContain('running this again finishes the job')
        for (const [name, text] of Object.entries(snapshot(w.path('home')))) {
          if (name.endsWith('adopt-undo.json')) expect(JSON.parse(text).version).toBe(1)
          else expect(wholeTexts.includes(text) || JSON.parse(text)).toBeTruthy()
        }
        expect((await adopt(w, args)).code).toBe(0)
        expect(state()).toEqual(after)
      }
      expect(await atEachStep(w, kind, attempt, stays)).toBeGreaterThanOrEqual(3)
    },
  )
})

test('under a limit on file size, adopt fails and changes nothing', async ({ w }) => {
  w.write('home/.claude.json', LARGE)
  const before = snapshot(w.path('home'))
  const limited = await w.run([
    'sh',
    '-c',
    'ulimit -f 100 && exec "$@"',
    'sh',
    ...LAZY_MCP,
    'adopt',
    '--write',
  ])
  expect(limited).toMatchObject({ code: 2, stderr: expect.stringMatching(/EFBIG.*No file was changed/) })
  expect(snapshot(w.path('home'))).toEqual(before)
})

test.runIf(process.platform === 'linux').for([
  [100, 2],
  [400, 2],
  [2000, 0],
])(
  'with %i KiB free on a real disk, adopt exits with %i and the file is whole',
  async ([free, code], { w }) => {
    const original = read(w.write('original.json', LARGE))
    const script = `mount -t tmpfs -o size=${260 + free}k none home && cp original.json home/.claude.json || exit 9
    "$@"; code=$?; cp -r home after; exit $code`
    const run = await w.run(['unshare', '-rm', 'sh', '-c', script, 'sh', ...LAZY_MCP, 'adopt', '--write'])
    expect(run.code, run.stderr).toBe(code)
    if (code === 0) expect(JSON.parse(read(w.path('after/.claude.json'))).history).toBe(LARGE.history)
    else expect(snapshot(w.path('after'))).toEqual({ '.claude.json': original })
  },
)

test('what a killed write leaves beside a config goes at the rerun', async ({ w }) => {
  w.write('home/.cursor/mcp.json', SERVERS)
  const disk = failingDisk(w)
  disk.fail('SIGKILL')
  await adopt(w, ['--write'], disk)
  const leftovers = () => readdirSync(w.path('home/.cursor')).filter((name) => name.endsWith('.tmp'))
  expect(leftovers()).toHaveLength(1)
  rmSync(w.path('home/.local/share/lazy-mcp/edits.lock'), { recursive: true })
  expect((await adopt(w, ['--write'])).code).toBe(0)
  expect(leftovers()).toEqual([])
})

test('a failed copy of the program leaves the old one working, and the config untouched', async ({ w }) => {
  const install = w.path('_npx/1/node_modules/lazy-mcp-gateway')
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(install, name), { recursive: true })
  const run = (env = {}) =>
    w.run([process.execPath, join(install, 'dist/lazy-mcp.cjs'), 'adopt', '--write'], { env })
  w.write('home/.cursor/mcp.json', SERVERS)
  await run()
  const bin = join(install, 'dist/lazy-mcp.cjs')
  w.write(bin.slice(w.folder.length), `${read(bin)}\n// A later build`)
  const before = snapshot(w.path('home'))
  const disk = failingDisk(w)
  disk.fail('short')
  expect(await run(disk.env)).toMatchObject({ code: 2, stderr: expect.stringContaining('disk is full') })
  expect(snapshot(w.path('home'))).toEqual(before)
  expect((await run()).code).toBe(0)
  expect(read(w.path('home/.local/share/lazy-mcp/program/dist/lazy-mcp.cjs'))).toBe(read(bin))
})

test.for(KINDS)(
  "%s at each step of making the hub's token leaves none, and a rerun makes one",
  async (kind, { w }) => {
    const folder = w.path('home/.config/lazy-mcp')
    const start = (env = {}) => startHub(w, [], [], { env: { ...env, LAZY_MCP_TOKEN: '' } })
    const steps = await atEachStep(w, kind, async (disk) => {
      const outcome = await start(disk.env).catch((error) => error.message)
      if (!disk.wasHit()) return
      expect(outcome).toContain('cannot keep a token')
      expect(readdirSync(folder)).toEqual([])
    })
    expect(steps).toBeGreaterThan(0)
    const token = read(join(folder, 'token'))
    expect([token.length, statSync(join(folder, 'token')).mode & 0o777]).toEqual([44, 0o600])
    const disk = failingDisk(w)
    disk.fail(kind, 1, true)
    await start(disk.env)
    expect(read(join(folder, 'token'))).toBe(token)
  },
)

test.for(KINDS)(
  '%s at each step of storing a catalog costs a start and nothing else',
  async (kind, { w }) => {
    const search = ['search', 'echo', '--config', w.config([w.scripted('s')])]
    const steps = await atEachStep(w, kind, async (disk) => {
      rmSync(w.cache, { recursive: true, force: true })
      const first = await w.cli(search, disk)
      expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/^s__echo/) })
      expect(readdirSync(w.cache).filter((name) => name.endsWith('.tmp'))).toEqual([])
      expect((await w.cli(search)).stdout).toBe(first.stdout)
    })
    expect(steps).toBeGreaterThanOrEqual(2)
  },
)

test.for(KINDS)('after %s, a long result is still read to its end, from memory', async (kind, { w }) => {
  const disk = failingDisk(w)
  const peer = await w.serve([w.scripted('s')], disk)
  await peer.ask({ tool: 's__echo' })
  disk.fail(kind, 1, true)
  const first = await peer.ask({ tool: 's__big', args: { unit: 'x', times: 60_000 } })
  expect(first).not.toContain('The full text is in')
  expect(await peer.ask(JSON.parse(/mcp\((.*?)\)/.exec(first)![1]))).toBe('x'.repeat(8800))
  expect(snapshot(w.path('tmp'))).toEqual({})
})

test.for(KINDS)("%s at each step of the page's Save changes nothing", async (kind, { w }) => {
  const before = '# Mine\nservers: []\n'
  const file = w.write('settings/config.yml', before)
  const steps = await atEachStep(w, kind, async (disk) => {
    const ui = w.peer(
      ['sh', '-c', 'exec "$@" >&2', 'sh', ...LAZY_MCP, 'ui', '--no-open', '--config', file],
      disk,
    )
    await expect.poll(() => ui.stderr, { timeout: 15_000 }).toContain('#token=')
    const [, origin, token] = /(http:\/\/[^/]+)\S*#token=(\S+)/.exec(ui.stderr)!
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
    const call = (name: string, input: object) =>
      fetch(`${origin}/ui/${name}`, { method: 'POST', headers, body: JSON.stringify(input) }).then((r) =>
        r.json(),
      )
    const preview = await call('preview', { servers: [{ serverName: 's', command: 'npx' }] })
    const saved = await call('save', { id: preview.value.id })
    ui.child.kill()
    if (!disk.wasHit()) return
    expect(JSON.stringify(saved)).toContain('No file was changed')
    expect(snapshot(w.path('settings'))).toEqual({ 'config.yml': before })
  })
  expect(steps).toBeGreaterThanOrEqual(2)
  expect(existsSync(file) && read(file)).toContain('serverName: s')
})
