import { chmodSync, existsSync, statSync } from 'node:fs'
import { loadConfigFile } from '../../src/config/file.ts'
import { BIN, realServer } from '../support/paths.ts'
import { describe, expect, test } from '../support/test.ts'
import { APP_DATA, adopt, adoptJson, CONFIG, parsed, read, snapshot } from './support.ts'

const npx = { command: 'npx', args: ['-y', 'pkg'] }
const CLAUDE = 'home/.claude.json'
const CURSOR = 'home/.cursor/mcp.json'
const CODEX = 'home/.codex/config.toml'
const GEMINI = 'home/.gemini/settings.json'
const OPENCODE = 'home/.config/opencode/opencode.jsonc'
const VSCODE = `${APP_DATA}/Code/User/mcp.json`
const WINDSURF = 'home/.codeium/windsurf/mcp_config.json'
const codexServer = '[mcp_servers.s]\ncommand = "npx"\n'

describe('wrapping', () => {
  test('finds every client, previews without writing or running, then writes and undoes', async ({ w }) => {
    const { command, args } = w.scripted('s')
    const entry = { command, args, env: { API_TOKEN: 'hunter2-secret' } }
    for (const name of [CLAUDE, CURSOR, GEMINI, WINDSURF, `${APP_DATA}/Claude/claude_desktop_config.json`])
      w.write(name, { mcpServers: { s: entry } })
    w.write(VSCODE, { servers: { s: entry } })
    w.write(OPENCODE, { mcp: { s: { type: 'local', command: [command, ...args] } } })
    w.write(CODEX, `${codexServer}env = { API_TOKEN = "hunter2-secret" }\n`)
    const before = snapshot(w.folder)

    const preview = await adopt(w)
    expect(preview.stdout.match(/s: wrapped/g)).toHaveLength(8)
    expect(preview.stdout + JSON.stringify(await adoptJson(w))).not.toContain('hunter2')
    expect(snapshot(w.folder)).toEqual(before)

    expect((await adopt(w, ['--write'])).stdout).toMatch(/Next, restart Claude Code, .*\n.*lazy-mcp measure/)
    expect(parsed(w.path(CURSOR)).mcpServers.s).toEqual({
      ...entry,
      command: process.execPath,
      args: [BIN, '--', command, ...args],
    })
    const adopted = snapshot(w.folder)
    expect((await adopt(w, ['--undo'])).stdout).toContain('s: restored')
    expect(snapshot(w.folder)).toEqual(adopted)
    await adopt(w, ['--undo', '--write'])
    expect(snapshot(w.folder, /\.bak-/)).toEqual(before)
  })

  test('leaves alone what is off, remote, lazy or a whole command line', async ({ w }) => {
    const mcpServers = {
      off: { ...npx, disabled: true },
      quoted: { ...npx, disabled: 'true' },
      notOn: { ...npx, enabled: false },
      remote: { serverUrl: 'https://example.test/mcp' },
      go: { command: 'lazy-mcp', args: ['--', 'x'] },
      viaNpx: { command: 'npx', args: ['lazy-mcp-gateway@1', 'serve'] },
      line: { command: 'npx -y pkg' },
      folder: { command: 'files', args: ['/src/lazy-mcp'] },
    }
    w.write(WINDSURF, { mcpServers })
    const { skips, adoptions, code } = await adoptJson(w)
    expect(skips.map(({ reason }) => reason)).toEqual([
      ...Array(3).fill('disabled'),
      'remote',
      'already-lazy',
      'already-lazy',
      'cannot-work',
    ])
    expect([code, adoptions]).toMatchObject([0, [{ serverName: 'folder' }]])
  })

  test('refuses --config without --gateway, which would act on other files than the one named', async ({
    w,
  }) => {
    w.write(CURSOR, { mcpServers: { s: npx } })
    expect(await adopt(w, ['--config', 'mine.json', '--write'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--file'),
    })
  })

  test('names stray spaces around a command', async ({ w }) => {
    w.write(CURSOR, { mcpServers: { s: { command: ' npx ' } } })
    expect((await adopt(w)).stdout).toContain('its command has spaces around it')
  })

  test('does not slip a server past a policy on its command', async ({ w }) => {
    w.write(CLAUDE, { mcpServers: { s: npx } })
    const rules = [{ serverCommand: ['npx', '-y', 'pkg'] }]
    w.write('home/.claude/remote-settings.json', { deniedMcpServers: rules })
    w.write(VSCODE, { servers: { s: npx } })
    w.write(`${APP_DATA}/Code/User/settings.json`, { 'chat.mcp.deniedServers': rules })
    expect((await adoptJson(w)).skips).toMatchObject(Array(2).fill({ reason: 'command-policy' }))
  })

  test('a key that appears twice in settings that it only reads stops nothing', async ({ w }) => {
    w.write(CLAUDE, { mcpServers: { s: npx } })
    w.write('home/.claude/settings.json', '{"model": "a", "model": "b", "permissions": {"ask": ["mcp__s"]}}')
    expect((await adoptJson(w, ['--gateway'])).adoptions[0].detail).toContain('an ask rule')
  })

  test('settings that do not parse stop a move, which could drop a denial in them', async ({ w }) => {
    w.write(CLAUDE, { mcpServers: { s: npx } })
    w.write('home/.claude/settings.json', '{"model": "a"},\n"permissions": {"deny": ["mcp__s__rm"]}}')
    const { code, stderr } = await adopt(w, ['--gateway'])
    expect([code, stderr]).toEqual([2, expect.stringContaining('settings.json:1')])
    expect((await adoptJson(w)).adoptions).toMatchObject([{ action: 'wrapped' }])
  })

  test('leaves a Codex server that runs elsewhere, or whose args a profile replaces', async ({ w }) => {
    w.write(CODEX, `${codexServer}[mcp_servers.far]\ncommand = "x"\nenvironment_id = "cloud"\n`)
    w.write('home/.codex/work.config.toml', '[mcp_servers.s]\nargs = ["other"]\n')
    expect((await adoptJson(w)).skips).toMatchObject([
      { detail: expect.stringContaining('work.config.toml') },
      { detail: expect.stringContaining('another environment') },
    ])
  })

  test("finds opencode's other files, and the servers under mcp.servers", async ({ w }) => {
    const local = { type: 'local', command: ['x'] }
    w.write('home/.config/opencode/config.json', { mcp: { a: local, off: { ...local, disabled: true } } })
    w.write('home/.opencode/opencode.json', { mcp: { servers: { b: local } } })
    w.write('mine/opencode.jsonc', { mcp: { c: local } })
    const { adoptions, skips, edits } = await adoptJson(w, [], {
      env: { OPENCODE_CONFIG_DIR: w.path('mine') },
    })
    expect([...adoptions, ...skips].map(({ serverName }) => serverName)).toEqual(['a', 'b', 'c', 'off'])
    expect(edits[1].diff).toContain('@@ mcp.servers.b @@\n-  "command": ["x"]')
  })

  test('lists a project file, and changes it only when named, with no path of this machine', async ({
    w,
  }) => {
    const file = w.write('.mcp.json', { mcpServers: { s: npx } })
    expect(await adoptJson(w, ['--write'])).toMatchObject({
      wrote: false,
      skips: [{ reason: 'project-file' }],
    })
    await adopt(w, ['--file', '.mcp.json', '--gateway', '--write'])
    expect(parsed(file).mcpServers).toEqual({ s: { command: 'lazy-mcp', args: ['--', 'npx', '-y', 'pkg'] } })
  })

  test('--server picks servers, for undo too, and later edits survive', async ({ w }) => {
    const file = w.write('elsewhere/servers.json', { mcpServers: { a: npx, b: npx, c: npx } })
    expect((await adopt(w, ['--file', file, '--server', 'aa'])).stderr).toContain('Did you mean a?')
    await adopt(w, ['--file', file, '--server', 'a', '--server', 'b', '--write'])
    const { a, b, c } = parsed(file).mcpServers
    expect([a.command, c]).toEqual([process.execPath, npx])
    w.write('elsewhere/servers.json', {
      theme: 'dark',
      mcpServers: { b, a: { ...a, args: [...a.args, '--new'] } },
    })
    await adopt(w, ['--undo', '--server', 'a', '--write'])
    expect(parsed(file)).toEqual({
      theme: 'dark',
      mcpServers: { b, a: { command: 'npx', args: ['-y', 'pkg', '--new'] } },
    })
  })

  test('undo follows a renamed server, and names one that it cannot find', async ({ w }) => {
    const other = { command: 'other' }
    const file = w.write(CURSOR, { mcpServers: { a: npx, twin: npx, b: other } })
    await adopt(w, ['--write'])
    const { a, twin, b } = parsed(file).mcpServers
    const edited = { ...b, args: [...b.args, '--new'] }
    w.write(CURSOR, { mcpServers: { twin, renamed: a, edited } })
    const { stdout } = await adopt(w, ['--undo', '--server', 'a', '--server', 'b', '--write'])
    expect(parsed(file).mcpServers).toEqual({ twin, renamed: npx, edited })
    expect(stdout).toMatch(/b: left alone .* still wrapped/)
  })

  test('null args and a dash in a folder name are wrapped, and return', async ({ w }) => {
    const file = w.write(CURSOR, { mcpServers: { s: { command: '/opt/Tools - old/run', args: null } } })
    const before = read(file)
    expect((await adopt(w, ['--write'])).stdout).toContain('s: wrapped')
    expect((await adopt(w, ['--gateway'])).stdout).toContain('unwrap it first')
    await adopt(w, ['--undo', '--write'])
    expect(read(file)).toBe(before)
  })
})

describe('--gateway', () => {
  test.for<[string, string, object | string, object, object]>([
    [
      'Claude Code',
      CLAUDE,
      { mcpServers: { s: { command: 'x', args: ['${A:-b}'], env: { T: '${T}' } } } },
      { args: ['${A:-b}'], env: { T: '${T}' } },
      { env: { A: '${A:-}', T: '${T}' } },
    ],
    [
      'Cursor',
      CURSOR,
      { mcpServers: { s: { url: 'https://example.test', headers: { Authorization: 'Bearer ${env:T}' } } } },
      { headers: { Authorization: 'Bearer ${T}' } },
      { env: { T: '${env:T}' } },
    ],
    [
      'Gemini CLI',
      GEMINI,
      {
        mcpServers: {
          s: {
            command: 'x',
            env: { T: '$T/${U}' },
            includeTools: ['a(x)'],
            excludeTools: ['b'],
            timeout: 900_000,
          },
        },
      },
      { env: { T: '${T}/${U}' }, includeTools: ['a'], excludeTools: ['b'], toolCallTimeoutMs: 900_000 },
      { env: { T: '${T}', U: '${U}' }, timeout: 900_000 },
    ],
    [
      'opencode',
      OPENCODE,
      { tools: { 's_drop*': false }, mcp: { s: { type: 'local', command: ['x', '{env:T}', '${KEPT}'] } } },
      { args: ['${T}', '$${KEPT}'], excludeTools: ['drop*'] },
      { environment: { T: '{env:T}' } },
    ],
    [
      'Windsurf',
      WINDSURF,
      { mcpServers: { s: { command: 'x', disabledTools: ['a'] } } },
      { excludeTools: ['a'] },
      {},
    ],
    [
      'Codex',
      CODEX,
      `${codexServer}env_vars = ["T"]\nenabled_tools = []\nrequired = true\nstartup_timeout_sec = "20"\n`,
      { excludeTools: ['*'], startupTimeoutMs: 20_000 },
      { env_vars: ['T'], required: true },
    ],
    [
      'Codex over HTTP',
      CODEX,
      '[mcp_servers.s]\nurl = "https://example.test"\nbearer_token_env_var = "T"\n',
      { headers: { Authorization: 'Bearer ${T}' } },
      { env_vars: ['T'] },
    ],
  ])('carries filters and forwards variables: %s', async ([, name, content, moved, gateway], { w }) => {
    const file = w.write(name, content)
    expect((await adopt(w, ['--gateway'])).stdout).toContain(
      'one approval of the mcp tool will cover all the moved servers',
    )
    await adopt(w, ['--gateway', '--write'])
    expect(parsed(w.path(CONFIG)).servers).toMatchObject([{ serverName: 's', ...moved }])
    const { mcpServers, mcp, mcp_servers } = parsed(file)
    expect(mcpServers ?? mcp ?? mcp_servers).toEqual({ 'lazy-mcp': expect.objectContaining(gateway) })
  })

  const claude = { [CLAUDE]: { mcpServers: { s: npx } } }
  const settings = 'home/.claude/settings.json'
  test.for<[string, Record<string, object | string>]>([
    ['an ask rule', { ...claude, [settings]: { permissions: { ask: ['mcp__s__drop'] } } }],
    ['a deny rule', { ...claude, '.claude/settings.json': { permissions: { deny: ['mcp__s'] } } }],
    ['a hook', { ...claude, [settings]: { hooks: { PreToolUse: [{ matcher: 'Bash|mcp__.*__drop' }] } } }],
    ['a hook', { ...claude, [settings]: { hooks: { PreToolUse: [{ matcher: '*' }] } } }],
    ['a hook', { ...claude, [settings]: { hooks: { PreToolUse: [{ matcher: 'Bash|delete_.*' }] } } }],
    ['agents/a.md names it', { ...claude, 'home/.claude/agents/a.md': '---\ntools: Read, mcp__s__get\n---' }],
    [
      'switched off',
      { [CLAUDE]: { mcpServers: { s: npx }, projects: { '/p': { disabledMcpServers: ['s'] } } } },
    ],
    ['must not become global', { [CLAUDE]: { projects: { '/p': { mcpServers: { s: npx } } } } }],
    ['${input:key}', { [VSCODE]: { servers: { s: { ...npx, env: { K: '${input:key}' } } } } }],
    ['sandboxEnabled', { [VSCODE]: { servers: { s: { ...npx, sandboxEnabled: true } } } }],
    ['its tools', { [CODEX]: `${codexServer}tools.drop.approval_mode = "prompt"\n` }],
    [
      'p.toml names it',
      { [GEMINI]: { mcpServers: { s: npx } }, 'home/.gemini/policies/p.toml': '[[rule]]\nmcpName = "s"' },
    ],
    [
      'cannot be carried over',
      {
        [OPENCODE]: {
          agent: { a: { tools: { 's*': false } } },
          mcp: { s: { type: 'local', command: ['x'] } },
        },
      },
    ],
    [
      'hooks.json',
      {
        [CURSOR]: { mcpServers: { s: npx } },
        'home/.cursor/hooks.json': { hooks: { beforeMCPExecution: [] } },
      },
    ],
    [
      'a hook',
      {
        ...claude,
        'home/.claude/plugins/cache/m/p/1/hooks/hooks.json': {
          hooks: { PreToolUse: [{ matcher: 'mcp__.*' }] },
        },
      },
    ],
    [
      'CLAUDE_PROJECT_DIR',
      { [CLAUDE]: { mcpServers: { s: { ...npx, args: ['${CLAUDE_PROJECT_DIR:-.}'] } } } },
    ],
    ['expands the ~', { [VSCODE]: { servers: { s: { ...npx, args: ['~/notes'] } } } }],
    ['adds its PATH', { [VSCODE]: { servers: { s: { ...npx, env: { PATH: '/opt/bin' } } } } }],
    [
      'lists the servers',
      {
        [VSCODE]: { servers: { s: npx } },
        [`${APP_DATA}/Code/User/settings.json`]: { 'chat.mcp.allowedServers': [] },
      },
    ],
    [
      'ci.config.toml',
      { [CODEX]: codexServer, 'home/.codex/ci.config.toml': '[mcp_servers.s]\nenabled = false' },
    ],
    ['fill in its variables', { [GEMINI]: { mcpServers: { s: { ...npx, args: ['pa$word'] } } } }],
    [
      'mine.toml names it',
      {
        [GEMINI]: { mcpServers: { s: npx }, policyPaths: ['~/mine.toml'] },
        'home/mine.toml': '[[rule]]\nmcpName = "s"',
      },
    ],
    [
      'e/policies/p.toml names it',
      {
        [GEMINI]: { mcpServers: { s: npx } },
        'home/.gemini/extensions/e/policies/p.toml': '[[rule]]\nmcpName = "s"',
      },
    ],
    ['another server of this name', { ...claude, [CONFIG]: 'servers: [{serverName: s, command: other}]' }],
  ])('wraps in place, and says why: %s', async ([why, files], { w }) => {
    for (const [name, content] of Object.entries(files)) w.write(name, content)
    expect((await adoptJson(w, ['--gateway'])).adoptions).toMatchObject([
      { action: 'wrapped', detail: expect.stringContaining(why) },
    ])
  })

  test("Gemini CLI's bare url is streamable HTTP, not SSE", async ({ w }) => {
    w.write(GEMINI, { mcpServers: { s: { url: 'http://127.0.0.1:1/mcp' } } })
    await adopt(w, ['--gateway', '--write'])
    expect(loadConfigFile(w.path(CONFIG)).servers[0].launch.transport).toBe('streamable-http')
  })

  test("one server's time limit does not shorten the others'", async ({ w }) => {
    const codex = w.write(CODEX, `${codexServer}tool_timeout_sec = 120\n`)
    const opencode = w.write(OPENCODE, { mcp: { s: { type: 'local', command: ['x'], timeout: 10_000 } } })
    await adopt(w, ['--gateway', '--write'])
    expect(read(codex) + read(opencode)).toMatch(/^(?!.*timeout).*serve.*serve/s)
  })

  test('a denied tool stays out of reach, and rules about others are no obstacle', async ({ w }) => {
    const file = w.write(CLAUDE, {
      mcpServers: {
        s: { command: process.execPath, args: [realServer('everything')] },
        oauth: { type: 'http', url: 'https://example.test' },
      },
    })
    w.write(settings, {
      permissions: { deny: ['mcp__s__echo'], ask: ['mcp__ss__x', 'Bash(rm *)'] },
      hooks: { PreToolUse: [{ matcher: 'Edit|Write' }, { matcher: 'Notebook.*|mcp__ss__.*' }], Stop: [{}] },
    })
    await adopt(w, ['--gateway', '--write'])
    expect(Object.keys(parsed(file).mcpServers)).toEqual(['oauth', 'lazy-mcp'])
    expect((await w.cli(['call', 's__get-sum', '{"a":1,"b":2}'])).stdout).toContain('3')
    expect((await w.cli(['call', 's__echo', '{"message":"hi"}'])).code).toBe(1)
  })

  test('a forwarded variable reaches only the server that names it', async ({ w }) => {
    const start = `command = ${JSON.stringify(process.execPath)}\nargs = [${JSON.stringify(realServer('everything'))}]\n`
    const text = `[mcp_servers.a]\n${start}env_vars = ["MINE", "UNSET", "HOME"]\n[mcp_servers.b]\n${start}`
    const file = w.write(CODEX, text)
    await adopt(w, ['--gateway', '--write'])
    const seen = async (server: string) => {
      const { stdout } = await w.cli(['call', `${server}__get-env`], { env: { MINE: 'mine' } })
      const { MINE, UNSET, HOME } = JSON.parse(stdout)
      return [MINE, UNSET, HOME]
    }
    expect(await seen('a')).toEqual(['mine', undefined, w.env.HOME])
    expect(await seen('b')).toEqual([undefined, undefined, w.env.HOME])
    await adopt(w, ['--undo', '--write'])
    expect([read(file), existsSync(w.path(CONFIG))]).toEqual([text, false])
  })

  test("an existing gateway's variables keep their meaning", async ({ w }) => {
    const using = (name: string) => ({ ...npx, env: { X: `\${${name}}` } })
    const gateway = { command: 'lazy-mcp', args: ['serve'], env: { OLD: '${OLD}', FIXED: 'other' } }
    w.write(CLAUDE, { mcpServers: { gateway, a: using('OLD'), b: using('NEW'), c: using('FIXED') } })
    const { adoptions } = await adoptJson(w, ['--gateway', '--write'])
    expect(adoptions.map(({ action }) => action)).toEqual(['moved', 'moved', 'wrapped'])
    expect(parsed(w.path(CONFIG)).withholdEnv).toEqual(['NEW'])
  })

  test("a private file's secrets do not move into one that others can read", async ({ w }) => {
    w.write(CLAUDE, { mcpServers: { s: { ...npx, env: { TOKEN: 'hunter2' } } } }, 0o600)
    const config = w.write(CONFIG, 'servers: []\n')
    chmodSync(config, 0o644)
    expect((await adopt(w, ['--gateway', '--write'])).stdout).toContain('gets mode 600')
    expect(statSync(config).mode & 0o777).toBe(0o600)
  })

  test("one client does not gain another's servers", async ({ w }) => {
    const files = [w.write(CLAUDE, { mcpServers: { a: npx } }), w.write(CURSOR, { mcpServers: { b: npx } })]
    await adopt(w, ['--gateway', '--write'])
    const served = files.map((file) => parsed(parsed(file).mcpServers['lazy-mcp'].args.at(-1)).servers)
    expect(served).toMatchObject([[{ serverName: 'a' }], [{ serverName: 'b' }]])
  })

  test('undo keeps what the user did to our config', async ({ w }) => {
    const file = w.write(CURSOR, { mcpServers: { a: npx } })
    await adopt(w, ['--gateway', '--write'])
    w.write(CONFIG, `${read(w.path(CONFIG))}    idleTimeout: 3\n  - {serverName: mine, command: x}\n`)
    await adopt(w, ['--undo', '--write'])
    expect(parsed(file).mcpServers).toEqual({ a: npx, 'lazy-mcp': expect.anything() })
    expect(parsed(w.path(CONFIG)).servers).toMatchObject([
      { idleTimeout: 3, disabled: true },
      { serverName: 'mine' },
    ])
  })

  test('undo removes a gateway that serves nothing, though it was approved since', async ({ w }) => {
    const file = w.write(CODEX, codexServer)
    await adopt(w, ['--gateway', '--write'])
    w.write(CODEX, `${read(file)}default_tools_approval_mode = "approve"\n`)
    await adopt(w, ['--undo', '--write'])
    expect([read(file), existsSync(w.path(CONFIG))]).toEqual([codexServer, false])
  })
})
