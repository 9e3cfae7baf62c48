import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Dsh, toolNames } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { test } from '../support/dsh-test.ts'
import { ROOT, realServer } from '../support/paths.ts'
import { expect } from '../support/test.ts'
import { adopt, adoptJson, parsed, read } from './support.ts'

const NATIVE = '@deepseek-ai/dsh-mcp-client'
const launch = { transport: 'stdio', command: process.execPath, args: [realServer('everything')] }

function native(serverName: string, fields: object = {}) {
  return { id: `mcp-${serverName}`, name: NATIVE, config: { serverName, ...launch, ...fields } }
}

/** A second profile, with our package or without. */
function addProfile(dsh: Dsh, name: string, hasUs: boolean) {
  const folder = `dsh/profiles/${name}`
  if (hasUs)
    cpSync(join(dsh.home, 'profiles/headless'), dsh.w.path(folder), {
      recursive: true,
      verbatimSymlinks: true,
    })
  else dsh.w.write(`${folder}/package.json`, { dsh: { profile: { bundles: ['@deepseek-ai/dsh-base'] } } })
  return dsh.w.write(`${folder}/cordis.patch.yml`, '# Mine\n[]\n')
}

function run(dsh: Dsh, ...args: string[]) {
  return adoptJson(dsh.w, args, { env: dsh.env })
}

async function serversOf(dsh: Dsh, profile: string) {
  const { stdout } = await dsh.w.cli(['status', '--json', '--profile', profile], { env: dsh.env })
  return JSON.parse(stdout).servers.map(({ name }) => name)
}

test('three native rows move, the same calls succeed, a second profile loses nothing, and undo restores the bytes', async ({
  w,
  dsh,
}) => {
  const second = addProfile(dsh, 'second', true)
  const home = w.write('dsh/cordis.patch.yml', [{ insert: [native('c')] }])
  const own = dsh.patch(`# My servers
- insert:
    - id: mcp-a
      name: '${NATIVE}'
      config:
        serverName: a
        transport: stdio
        command: &node ${process.execPath}
        args: &args [${realServer('everything')}]
        env:
          MY_TOKEN: !!js process.env.MY_TOKEN # from the shell
        reconnect: {maxAttempts: 3}
        failOnStartupError: true
    - {id: mcp-b, name: '${NATIVE}', disabled: !!js "false", config: {serverName: b, transport: stdio, command: *node, args: *args}}
`)
  const texts = () => [own, second, home].map(read)
  const before = texts()
  const env = { MY_TOKEN: 'from-the-shell' }
  const calls = [
    ['a', 'get-env', {}],
    ['b', 'echo', { message: 'b' }],
    ['c', 'echo', { message: 'c' }],
  ] as const
  const expected = [expect.stringContaining('from-the-shell'), 'Echo: b', 'Echo: c']
  expect(
    (
      await dsh.run(
        calls.map(([server, tool, args]) => [`mcp__${server}__${tool}`, args]),
        env,
      )
    ).results,
  ).toEqual(expected)

  expect(await run(dsh, '--profile', 'headless', '--write')).toMatchObject({
    code: 0,
    wrote: true,
    skips: [],
  })
  expect(read(own).match(/MY_TOKEN: !!js process\.env\.MY_TOKEN/g)).toHaveLength(2)
  const after = await dsh.run(
    calls.map(([server, tool, args]) => ['mcp', { tool: `${server}__${tool}`, args }]),
    env,
  )
  expect(after.results).toEqual(expected)
  expect(toolNames(after.requests[0]).filter((name) => name.startsWith('mcp'))).toEqual(['mcp'])
  expect(await serversOf(dsh, 'second')).toEqual(['c'])

  expect((await run(dsh, '--write')).wrote).toBe(false)
  await run(dsh, '--undo', '--write')
  expect(texts()).toEqual(before)
})

test('a home row stays while a profile would lose it, and the rest is written', async ({ w, dsh }) => {
  addProfile(dsh, 'bare', false)
  const home = w.write('dsh/cordis.patch.yml', [{ insert: [native('shared')] }])
  const before = read(home)
  dsh.patch([{ insert: [native('own')] }])
  expect(await run(dsh, '--write')).toMatchObject({
    code: 1,
    adoptions: [{ serverName: 'own' }],
    skips: [{ serverName: 'shared', reason: 'cannot-work' }],
    commands: ['dsh plugin --profile bare add TARBALL'],
  })
  expect(read(home)).toBe(before)
  expect((await run(dsh, '--allow-skip')).code).toBe(0)
})

test("no profile gains another's server through the home layer", async ({ w, dsh }) => {
  addProfile(dsh, 'second', true)
  w.write('dsh/cordis.patch.yml', [{ id: 'mcp-lazy', config: { servers: [] } }])
  dsh.patch([{ insert: [native('own')] }])
  expect((await run(dsh)).skips).toMatchObject([
    { detail: expect.stringContaining('profile second would gain it') },
  ])
})

test("a server in a subagent's toolFilter stays native", async ({ w, dsh }) => {
  const filter = { provider: 'spawn', toolName: 'limited', toolFilter: { deny: ['mcp__a__echo'] } }
  dsh.patch([
    {
      insert: [
        native('a'),
        native('b'),
        native('c'),
        { id: 'limited', name: '@deepseek-ai/dsh-tool-subagent', config: filter },
      ],
    },
  ])
  w.write('dsh/.agent-presets/mine/agent.cordis.yml', '- config: {toolFilter: {allow: [mcp__b__echo]}}')
  const { adoptions, skips } = await run(dsh, '--write')
  expect([adoptions, skips]).toMatchObject([
    [{ serverName: 'c' }],
    [{ reason: 'tool-filter' }, { reason: 'tool-filter' }],
  ])
  expect((await dsh.run([['mcp__a__echo', { message: 'hi' }]])).results).toEqual(['Echo: hi'])
})

test.for(['unshift', 'push'])(
  'a profile written for the old plugins moves over, without a boot of DSH (%s)',
  async (order, { w, dsh }) => {
    const folder = 'dsh/profiles/headless'
    const manifest = parsed(w.path(folder, 'package.json'))
    const bundles = [...manifest.dsh.profile.bundles]
    manifest.dsh.profile.bundles[order]('dsh-mcp-lazy')
    w.write(`${folder}/package.json`, manifest)
    w.write(`${folder}/node_modules/dsh-mcp-lazy/package.json`, {
      name: 'dsh-mcp-lazy',
      dsh: { bundle: { patch: 'patch.yml' } },
    })
    w.write(`${folder}/node_modules/dsh-mcp-lazy/patch.yml`, [
      { insert: [{ id: 'mcp-lazy', name: 'dsh-mcp-lazy' }] },
    ])
    const file = dsh.patch([
      {
        id: 'mcp-lazy',
        name: 'dsh-mcp-lazy',
        config: { idleTimeout: 5, servers: [{ serverName: 'old', ...launch }] },
      },
      { insert: [{ id: 'plugin-reload', name: 'dsh-plugin-reload' }, native('a')] },
    ])
    const before = read(file)
    // From 0.2, DSH boots without the rows that fail.
    expect((await dsh.run([])).code === 0).toBe(since('0.2'))

    expect(await run(dsh, '--write')).toMatchObject({
      code: 0,
      commands: ['dsh plugin --profile headless remove dsh-mcp-lazy'],
    })
    manifest.dsh.profile.bundles = bundles
    w.write(`${folder}/package.json`, manifest)
    const { results } = await dsh.run(
      ['old', 'a'].map((server) => ['mcp', { tool: `${server}__echo`, args: { message: server } }]),
    )
    expect(results).toEqual(['Echo: old', 'Echo: a'])
    await run(dsh, '--undo', '--write')
    expect(read(file)).toBe(before)
  },
)

test('a hand-inserted dsh-mcp-lazy row becomes a patch of ours, with its servers', async ({ dsh }) => {
  const file = dsh.patch([
    { insert: [{ id: 'lazy', name: 'dsh-mcp-lazy', config: { servers: [native('old').config] } }] },
    { insert: [native('a')] },
  ])
  const before = read(file)
  await run(dsh, '--write')
  expect(await serversOf(dsh, 'headless')).toEqual(['old', 'a'])
  await run(dsh, '--undo', '--write')
  expect(read(file)).toBe(before)
})

test('rolls back when DSH does not show the planned rows', async ({ w, dsh }) => {
  const file = dsh.patch([{ insert: [native('a')] }])
  const before = read(file)
  w.write('bin/dsh', `#!/bin/sh\necho '[{id: mcp-lazy, name: lazy-mcp-gateway}]'\n`, 0o755)
  const { code, stderr } = await adopt(w, ['--write'], { env: { ...dsh.env, PATH: w.path('bin') } })
  expect([code, stderr, read(file)]).toEqual([2, expect.stringContaining('rolled back'), before])
})

test('dsh-mcp-lazy-adopt keeps its flags, fields and exit codes, and with --file needs no dsh', async ({
  w,
}) => {
  const bin = (...args: string[]) =>
    w.run([process.execPath, join(ROOT, 'dist/adopt-bin.js'), ...args], { env: { PATH: '' } })
  const cwd = { __jsExpr: `process.getBuiltinModule('fs').writeFileSync('ran', '')` }
  const rows = [
    native('a', { cwd }),
    native('b', { typo: 1 }),
    native('c'),
    { ...native('c'), id: 'twin' },
    { ...native('d'), disabled: true },
  ]
  const file = w.write('patch.yml', [{ insert: rows }])
  const { code, stdout } = await bin('--file', file, '--write', '--json')
  const report = JSON.parse(stdout)
  const fields =
    'profile files wrote writeRequested filesWritten blocked backups digests adoptions disables skips edits overlayRows warnings'
  expect(Object.keys(report)).toEqual(expect.arrayContaining(fields.split(' ')))
  expect([code, ...report.skips.map(({ reason }) => reason)]).toEqual([
    1,
    'unsupported-field',
    'duplicate-native',
    'duplicate-native',
  ])
  expect(report.warnings.join()).toContain('The profiles were not checked')
  expect(parsed(file, 'patch')[1]).toEqual({ id: 'mcp-lazy', config: { servers: [rows[0].config] } })
  expect(existsSync(w.path('ran'))).toBe(false)
  expect([
    (await bin('--wrong')).code,
    (await bin('--file', 'absent.yml')).code,
    (await bin('-h')).code,
  ]).toEqual([2, 2, 0])
})

test('undo does not lose a server whose disabled row the user deleted', async ({ w }) => {
  const file = w.write('patch.yml', [{ insert: [native('a'), native('b')] }])
  await adopt(w, ['--file', file, '--write'])
  const [{ insert }, ours] = parsed(file, 'patch')
  w.write('patch.yml', [{ id: 'new', disabled: true }, ours, { insert: [insert[1]] }])
  expect(await adoptJson(w, ['--undo', '--write'])).toMatchObject({ code: 1, skips: [{ serverName: 'a' }] })
  expect(parsed(file, 'patch').slice(1)).toEqual([
    { id: 'mcp-lazy', config: { servers: [native('a').config] } },
    { insert: [native('b')] },
  ])
})

test("reads a patch as DSH does: no merge keys, and no patch of a replaced group's row", async ({ dsh }) => {
  const group = { id: 'g', name: 'cordis:group', group: true, config: [] }
  const patches = [{ insert: [group] }, { id: 'g', config: [native('a')] }, { id: 'mcp-a', disabled: true }]
  const merged = `{id: m, name: '${NATIVE}', config: {<<: ${JSON.stringify(launch)}, serverName: m}}`
  dsh.patch(`${patches.map((patch) => `- ${JSON.stringify(patch)}\n`).join('')}- insert: [${merged}]\n`)
  expect(await run(dsh, '--write')).toMatchObject({
    adoptions: [{ serverName: 'a', action: 'moved' }],
    skips: [{ serverName: 'm', reason: 'unsupported-field' }],
  })
})

test("a later native client's fields move, are dropped, or keep the row", async ({ w }) => {
  const tuning = {
    closeTimeoutMs: 1,
    maxInstructionBytes: 1,
    toolLoading: 'on-demand',
    catalogDescriptionMaxLength: 9,
  }
  const remote = { serverName: 'signed', transport: 'streamable-http', url: 'http://127.0.0.1:1/mcp' }
  const rows = [
    native('tuned', { ...tuning, startupTimeoutMs: 5000, expandTemplates: true }),
    native('literal', { env: { A: '${env:A}' }, expandTemplates: false }),
    native('filled', { env: { A: '${credential:A}' }, expandTemplates: true }),
    { id: 'signed', name: NATIVE, config: { ...remote, oauth: { credentialKey: 'mcp-client/signed' } } },
  ]
  const file = w.write('patch.yml', [{ insert: rows }])
  const before = read(file)
  expect(await adoptJson(w, ['--file', file, '--write'])).toMatchObject({
    code: 0,
    skips: [
      { serverName: 'filled', reason: 'host-credentials' },
      { serverName: 'signed', reason: 'host-credentials' },
    ],
  })
  expect(parsed(file, 'patch')[1].config.servers).toEqual([
    native('tuned', { startupTimeoutMs: 5000 }).config,
    native('literal', { env: { A: '${env:A}' } }).config,
  ])
  await adopt(w, ['--undo', '--write'])
  expect(read(file)).toBe(before)
})

test("the servers of DSH's manager move, from its map and from their own rows, and come back", async ({
  dsh,
}) => {
  const name = '@deepseek-ai/dsh-mcp-manager'
  const servers = {
    mapped: { ...launch, url: '', headers: {}, cwd: '', enabled: true, toolLoading: 'on-demand' },
    off: { ...launch, enabled: false },
    filled: { ...launch, env: { A: '${credential:A}' } },
    computed: { ...launch, enabled: { __jsExpr: 'true' } },
  }
  const rows = [
    { id: 'mcp-manager', name, config: { servers } },
    { ...native('alone'), name: `${name}/server` },
  ]
  const file = dsh.patch([{ insert: rows }])
  const before = read(file)
  expect(await run(dsh, '--write')).toMatchObject({
    adoptions: [{ serverName: 'mapped' }, { serverName: 'alone' }],
    skips: [
      { serverName: 'filled', reason: 'host-credentials' },
      { serverName: 'computed', reason: 'js-expression' },
    ],
  })
  const [{ insert }, ours] = parsed(file, 'patch')
  expect([insert[0].config.servers.mapped.enabled, insert[1].disabled]).toEqual([false, true])
  expect(ours.config.servers).toEqual([native('mapped').config, native('alone').config])
  await run(dsh, '--undo', '--write')
  expect(read(file)).toBe(before)

  dsh.patch([{ insert: rows }, { id: 'mcp-manager', disabled: true }])
  expect(await run(dsh)).toMatchObject({ adoptions: [], skips: [] })
})

test.for([true, false])(
  'a desktop profile that dsh refuses to dump holds up no other (has us: %s)',
  async (hasUs, { w, dsh }) => {
    const desktop = addProfile(dsh, 'desktop', hasUs)
    w.write('dsh/cordis.patch.yml', [{ insert: [native('shared')] }])
    dsh.patch([{ insert: [native('own')] }])
    w.write(
      'bin/dsh',
      `#!/bin/sh\n[ "$2" = desktop ] && echo 'error: reserved' >&2 && exit 1\nPATH='${dsh.env.PATH}' exec dsh "$@"\n`,
      0o755,
    )
    const env = { ...dsh.env, PATH: `${w.path('bin')}:${dsh.env.PATH}` }
    const { skips, warnings } = await adoptJson(w, ['--write'], { env })
    expect(warnings.join()).toContain('only the desktop app may open it')
    expect((await serversOf(dsh, 'headless')).sort()).toEqual(hasUs ? ['own', 'shared'] : ['own'])
    if (hasUs)
      expect(parsed(desktop, 'patch')).toEqual([
        { id: 'mcp-lazy', config: { servers: [native('shared').config] } },
      ])
    else
      expect(skips).toMatchObject([
        { detail: expect.stringMatching(/desktop would lose it.*inside the desktop app/) },
      ])
    expect((await w.cli(['status', '--profile', 'desktop'], { env })).stderr).toContain('--config')
  },
)

test('/mcp-adopt previews, writes and undoes, with no dsh on PATH', async ({ dsh }) => {
  dsh.followEdits()
  const typist = dsh.plugin(
    'typist',
    `ctx.tools.register({ name: 'type', description: '', parameters: { type: 'object' },
      output: { schema: {}, render: (_, text) => [{ type: 'text', text }] },
      execute: async ({ line }, { agent, signal }) => (await ctx.get('commands').execute(agent, line, [], signal)).result.text })`,
  )
  const file = dsh.patch([typist, { insert: [native('a')] }])
  const before = read(file)
  const { results } = await dsh.run(
    [
      ['type', { line: '/mcp-adopt' }],
      () => {
        expect(read(file)).toBe(before)
        return ['type', { line: '/mcp-adopt apply' }]
      },
      async () => {
        expect(await serversOf(dsh, 'headless')).toEqual(['a'])
        return ['type', { line: '/mcp-adopt undo apply' }]
      },
    ],
    { PATH: '/usr/bin:/bin' },
  )
  expect(results).toEqual([
    expect.stringMatching(/^Preview only: 1 change\.\n.*run \/mcp-adopt apply/s),
    expect.stringMatching(/^Done: 1 change\.\n.*Changed 1 file.*To go back: \/mcp-adopt undo apply/s),
    expect.stringMatching(/^Done: 1 change\.\n.*a: restored/s),
  ])
  expect(read(file)).toBe(before)
})

test("a disabled group's rows are not measured", async ({ w, dsh }) => {
  const group = (id: string, disabled: boolean) => ({
    id,
    name: 'cordis:group',
    group: true,
    disabled,
    config: [native(id)],
  })
  dsh.patch([{ insert: [group('awake', false), group('resting', true)] }])
  const { stdout, stderr } = await w.cli(['measure', '--profile', 'headless'], { env: dsh.env })
  expect(stdout + stderr).toContain('awake')
  expect(stdout + stderr).not.toContain('resting')
})
