import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { XMLParser } from 'fast-xml-parser'
import ini from 'ini'
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser'
import { expect, inject } from 'vitest'
import { parse as parseYaml } from 'yaml'
import { loadConfigFile } from '../../src/config/file.ts'
import { Dsh, toolNames } from '../support/dsh.ts'
import { esm, NO_APPROVAL, tool } from '../support/dsh-reload.ts'
import { ROOT } from '../support/paths.ts'
import { expectHub, useEntries } from './clients.ts'
import { schemaErrors } from './json-schema.ts'
import type { Block } from './pages.ts'
import { CONFIG, type Reader } from './reader.ts'
import { runShell } from './shell.ts'

export interface Rule {
  language: string
  /** What the block's text must match. */
  text: RegExp
  /** What the test does, and why it does no more. It goes into the test's name. */
  does: string
  run?(text: string, reader: Reader): unknown
}

/** The first rule that fits a block tests it. A block with none fails. */
const RULES: Rule[] = [
  { language: 'sh', text: /./, does: 'runs', run: runShell },
  { language: 'yaml', text: /^servers:/m, does: 'loads, and each server starts', run: loadConfig },
  { language: 'yaml', text: /^oauth:/, does: 'loads, in an entry, and signs in', run: signIn },
  { language: 'yaml', text: /^- (?:\{ )?id: /, does: 'boots in DSH', run: bootDsh },
  { language: 'json', text: /^\{ "name":/, does: 'reloads a plugin in DSH', run: reloadPlugin },
  {
    language: 'json',
    text: /"mcp(?:Servers)?":/,
    does: 'connects',
    run: (text, reader) => useEntries(reader, JSON.parse(text).mcpServers ?? JSON.parse(text).mcp),
  },
  {
    language: 'toml',
    text: /^\[mcp_servers\./,
    does: 'connects',
    run: (text, reader) => useEntries(reader, getStaticTOMLValue(parseTOML(text)).mcp_servers as any),
  },
  {
    language: 'ini',
    text: /^\[Unit\]/,
    does: 'is parsed, and its command runs; systemctl needs a user session',
    run: (text, reader) => runService(reader, ini.parse(text).Service.ExecStart),
  },
  {
    language: 'xml',
    text: /<plist/,
    does: 'is parsed, and its command runs; launchd needs macOS',
    run: (text, reader) =>
      runService(reader, new XMLParser().parse(text, true).plist.dict.array.string.join(' ')),
  },
  {
    language: 'ts',
    text: /openGateway/,
    does: 'is the example, which test/install compiles and runs',
    run: (text) => expect(`${text}\n`).toBe(readFileSync(join(ROOT, 'example/embed.ts'), 'utf8')),
  },
  {
    language: 'js',
    text: /await call\(/,
    does: 'runs as a script',
    run: (text, reader) => reader.run(`lazy-mcp script ${reader.w.write('script.js', text)}`),
  },
  { language: 'diff', text: /lazy-mcp\.cjs/, does: 'is the change that adopt makes', run: compareWithAdopt },
  { language: '', text: /^hosts +cli\//, does: 'is not run: a diagram' },
  { language: '', text: /^Tool definitions in every request/, does: 'is not run: output with timings' },
  { language: '', text: /^- Resource mcp\(/, does: 'is not run: shortened output' },
  { language: '', text: /^google-maps__/, does: 'is not run: output for a server that needs an account' },
  { language: '', text: /^# travel\n/, does: 'is not run: a sample of the vocabulary format' },
]

export function ruleFor({ language, text }: Block) {
  return RULES.find((rule) => rule.language === language && rule.text.test(text))
}

async function loadConfig(text: string, reader: Reader) {
  expect(schemaErrors(parseYaml(text))).toEqual([])
  reader.tracker.state.allowsAnyone = true
  reader.w.write(CONFIG, reader.localize(text))
  expect(await reader.w.cli(['status'])).toMatchObject({ code: 0, stderr: '' })
  for (const { serverName } of parseYaml(text).servers) await reader.run(`lazy-mcp connect ${serverName}`)
}

async function signIn(text: string, reader: Reader) {
  const { oauth } = parseYaml(text)
  const { w, tracker } = reader
  const written = { servers: [{ ...tracker.entry, oauth }] }
  expect(schemaErrors(written)).toEqual([])
  // The fixed port may be taken here, so the sign-in runs without it.
  const asWritten = w.write('as-written.yml', JSON.stringify(written).replace(/\$\{\w+\}/g, 'set'))
  expect(loadConfigFile(asWritten)).toMatchObject({ inactive: [], warnings: [] })
  w.write(CONFIG, { servers: [{ ...tracker.entry, oauth: { ...oauth, redirectUri: undefined } }] })
  await reader.run(`lazy-mcp login ${tracker.entry.serverName}`)
  expect(tracker.state.authorizations).toMatchObject([{ client_id: oauth.clientId }])
}

async function bootDsh(text: string, reader: Reader) {
  const dsh = new Dsh(reader.w, inject('dshHome'))
  dsh.env.PATH = `${reader.w.path('bin')}:${dsh.env.PATH}`
  dsh.patch(reader.localize(text))
  const rows = parseYaml(text, { logLevel: 'error' })
  const names = rows.flatMap((row) => row.config?.servers ?? []).map(({ serverName }) => serverName)
  const { code, stderr, results, requests } = await dsh.run(names.map((connect) => ['mcp', { connect }]))
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  expect(results).toEqual(names.map(() => expect.stringMatching(/\b[1-9]\d* tools/)))
  const isOff = rows.some(({ id, disabled }) => id === 'plugin-reload' && disabled)
  expect(toolNames(requests[0]).includes('reload_plugin')).toBe(!isOff)
}

async function reloadPlugin(text: string, { w }: Reader) {
  const dsh = new Dsh(w, inject('dshHome'))
  const write = (version: number) => w.write('plugin.mjs', esm(tool('version', `${version}`)))
  dsh.patch([NO_APPROVAL, { insert: [{ id: JSON.parse(text).name, name: write(1) }] }])
  const edit = () => {
    write(2)
    return ['reload_plugin', text] as [string, string]
  }
  expect((await dsh.run([edit, ['version', {}]])).results[1]).toBe('2')
}

async function runService(reader: Reader, command: string) {
  await expectHub(reader, await reader.listen(command.replace(/^\S+\/lazy-mcp /, 'lazy-mcp ')))
}

async function compareWithAdopt(text: string, reader: Reader) {
  const side = (sign: string) =>
    JSON.parse(`{${text.replace(/^(.)(.*)$/gm, (_, first, rest) => (first === sign ? rest : ''))}}`)
  const file = reader.w.write('home/.cursor/mcp.json', { mcpServers: { some: side('-') } })
  await reader.run('lazy-mcp adopt --write')
  const [bin, ...args] = side('+').args
  expect(JSON.parse(readFileSync(file, 'utf8')).mcpServers.some).toEqual({
    command: expect.stringMatching(/^\/.*\/node$/),
    args: [bin.replace('/opt/lazy-mcp/', ROOT), ...args],
  })
}
