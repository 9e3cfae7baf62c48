import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { FROM_GIT, IN_CHECKOUT } from '../install/commands.ts'
import { ROOT, realEntry, realServer } from '../support/paths.ts'
import { expectHub, expectServer } from './clients.ts'
import { CONFIG, type Reader } from './reader.ts'

type Runner = (line: string, reader: Reader) => unknown

const asWritten: Runner = (line, reader) => reader.run(line)

/** How each line of a shell block is run. The first match wins, and a line with none fails its test. */
const COMMANDS: [RegExp, Runner][] = [
  [/^lazy-mcp serve .*--http/, async (line, reader) => expectHub(reader, await reader.listen(line))],
  [/^lazy-mcp ui\b/, async (line, reader) => expect((await fetch(await reader.listen(line))).ok).toBe(true)],
  [/^lazy-mcp \[--idle-timeout/, runWrapperSynopsis],
  [/^lazy-mcp adopt\b/, runAdopt],
  [/^lazy-mcp /, asWritten],
  [/^dsh plugin /, asWritten],
  [/^npm install (?:--global )?\.\/\S+\.tgz$/, asWritten],
  [/^npm uninstall --global /, runUninstall],
  [/^(?:mkdir -p|cp .*) ~\/\S+$/, asWritten],
  [/^npm run score-search /, runScoreSearch],
]

/** What a block needs beyond what every reader has. Each that matches is set up, in this order. */
const NEEDS: [RegExp, (reader: Reader) => unknown][] = [
  [/\.tgz|npm root|--profile/, (reader) => reader.takeTarball()],
  [/npm (?:root|uninstall) --global/, (reader) => reader.run('npm install --global ./*.tgz')],
  [
    /\btracker\b/,
    ({ w, tracker }) => w.write(CONFIG, { servers: [{ serverName: 'tracker', url: tracker.url }] }),
  ],
  [/remove dsh-mcp-lazy/, addPredecessors],
  [/(?:measure|ui) --profile web|remove lazy-mcp-gateway/, addToWebProfile],
  [/adopt/, ({ w }) => w.write('home/.cursor/mcp.json', { mcpServers: { own: { command: 'tracker-mcp' } } })],
]

export function linesOf(text: string) {
  const lines = text.replaceAll('\\\n', ' ').split('\n')
  return lines.map((line) => line.replace(/(?:^|\s+)#.*/, '').trim()).filter(Boolean)
}

/** Why a line is not run here, if another part of CI runs those very words. */
export function runElsewhere(line: string) {
  if (line === IN_CHECKOUT || line === FROM_GIT) return 'test/install runs it, as it needs a registry'
  const ci = readFileSync(join(ROOT, '.ci/run'), 'utf8').split('\n')
  return ci.includes(line) ? '.ci/run runs it' : undefined
}

export async function runShell(text: string, reader: Reader) {
  const lines = linesOf(text).filter((line) => !runElsewhere(line))
  const runners = lines.map((line) => {
    const [, run] = COMMANDS.find(([pattern]) => pattern.test(line)) ?? []
    if (!run) throw new Error(`No rule in test/docs/shell.ts runs: ${line}`)
    return () => run(line, reader)
  })
  for (const [pattern, setUp] of NEEDS) if (pattern.test(lines.join('\n'))) await setUp(reader)
  for (const run of runners) await run()
}

function withOptions(synopsis: string) {
  return synopsis.replace(/[[\]]/g, '')
}

function runWrapperSynopsis(line: string, reader: Reader) {
  const filled = withOptions(line)
    .replace('MINUTES', '5')
    .replace('COMMAND ARGS...', `node "${realServer('memory')}"`)
  return expectServer(reader, ['sh', '-c', `exec ${filled}`])
}

async function runAdopt(line: string, reader: Reader) {
  await reader.run(line)
  if (line.includes('--profile')) return
  const isWrapped = readFileSync(reader.w.path('home/.cursor/mcp.json'), 'utf8').includes('lazy-mcp')
  expect(isWrapped).toBe(line.includes('--write') && !line.includes('--undo'))
}

async function runUninstall(line: string, reader: Reader) {
  const isInstalled = () => existsSync(reader.w.path('global/bin/lazy-mcp'))
  expect(isInstalled()).toBe(true)
  await reader.run(line)
  expect(isInstalled()).toBe(false)
}

async function runScoreSearch(line: string, reader: Reader) {
  const tools = [{ name: 'add', description: 'Adds numbers', inputSchema: { type: 'object' } }]
  const query = { query: 'add numbers', kind: 'plain', relevant: [{ server: 's', tool: 'add' }] }
  reader.w.write('set/catalog.json', { servers: [{ name: 's', tools }] })
  reader.w.write('set/queries.jsonl', JSON.stringify(query))
  const report = await reader.run(withOptions(line).replace('FOLDER', reader.w.path('set')), ROOT)
  expect(report).toMatch(/^all +1 +100/m)
}

/** Empty packages of the old names. */
async function addPredecessors(reader: Reader) {
  const names = ['dsh-mcp-lazy', 'dsh-plugin-reload']
  for (const name of names) reader.w.write(`${name}/package.json`, { name, version: '1.0.0' })
  await reader.run(`dsh plugin --profile web add ${names.map((name) => reader.w.path(name)).join(' ')}`)
}

async function addToWebProfile(reader: Reader) {
  await reader.run('dsh plugin --profile web add "$PWD"/*.tgz')
  const row = { id: 'mcp-lazy', config: { servers: [realEntry('memory')] } }
  reader.w.write('home/.dsh/profiles/web/cordis.patch.yml', [row])
}
