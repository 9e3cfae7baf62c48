import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse as parseYaml } from 'yaml'
import { resolveConfig } from '../../src/config/resolve.ts'
import { ROOT, realEntry, realServer } from '../support/paths.ts'
import { describe, expect, test } from '../support/test.ts'
import { expectServer } from './clients.ts'
import { PAGES, tokensOf } from './pages.ts'
import { Reader } from './reader.ts'
import { runShell } from './shell.ts'

// Commands, options, inputs and settings that stand in a sentence or a table, not in a block.

const SPANS = [
  ...new Set(PAGES.flatMap(tokensOf).flatMap((token) => (token.type === 'codespan' ? token.text : []))),
]
const RESOURCE = 'demo://resource/dynamic/text/{resourceId}'

/** What a reader would put in the place of each placeholder. */
const FILLINGS: [RegExp, string][] = [
  [/TOOL \[JSON\]/, `echo '{"message": "hi"}'`],
  [/URI \[JSON\]/, `'${RESOURCE}' '{"resourceId": 1}'`],
  [/NAME \[JSON\]/, `args-prompt '{"city": "Oslo"}'`],
  [/TOOL/, 'echo'],
  [/(?<=script )FILE/, 'returns-one.js'],
  [/WORDS/, 'add numbers'],
  [/SERVER|(?<=--server )s$|(?<=connect )$/, 'everything'],
  [/"s__t", "args": \{\.\.\.\}/, '"s__echo", "args": {"message": "hi"}'],
  [/"s__t"/, '"s__echo"'],
  [/"uri", "args": \{\.\.\.\}/, `"${RESOURCE}", "args": {"resourceId": 1}`],
  [/"s__p", "args": \{\.\.\.\}/, '"s__args-prompt", "args": {"city": "Oslo"}'],
]

function filled(span: string) {
  return FILLINGS.reduce((text, [placeholder, value]) => text.replace(placeholder, value), span)
}

/** The spans of one kind. A kind that the docs no longer have would make its test check nothing. */
function spans(kind: RegExp) {
  const found = SPANS.filter((span) => kind.test(span))
  if (found.length === 0) throw new Error(`No inline code in the docs matches ${kind}.`)
  return found
}

describe('inline code in the docs', () => {
  test.for(spans(/^lazy-mcp /))('%s runs', { timeout: 120_000 }, async (span, { w }) => {
    const reader = await Reader.in(w)
    w.write('returns-one.js', 'return 1')
    const line = filled(span.replace(/connect$/, 'connect '))
    if (/^lazy-mcp (?:serve|--)$/.test(line)) {
      const server = line.endsWith('--') ? ` node "${realServer('memory')}"` : ''
      await expectServer(reader, ['sh', '-c', `exec ${line}${server}`])
    } else await runShell(line, reader)
  })

  test('each npm script and benchmark suite exists', () => {
    const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
    for (const span of spans(/^npm run /)) {
      const [, , script, , suite = 'SUITE'] = span.split(' ')
      expect(scripts).toHaveProperty([script])
      if (script === 'bench' && suite !== 'SUITE') readFileSync(join(ROOT, `bench/suites/${suite}.ts`))
    }
  })

  test('each option is in the help of a command', async ({ w }) => {
    const overview = (await w.cli(['--help'])).stdout
    const commands = [...overview.matchAll(/^ {2}([a-z-]+) \[options\]/gm)].map(([, name]) => name)
    const helps = await Promise.all(commands.map(async (name) => (await w.cli([name, '--help'])).stdout))
    const scorer = readFileSync(join(ROOT, 'scripts/score-search.ts'), 'utf8')
    const ofAServer = '--token'
    const known = [overview, ...helps, scorer, ofAServer].join().match(/--[a-z-]+/g)
    for (const option of spans(/^--[a-z]/).flatMap((span) => span.match(/--[a-z-]+/g)))
      expect(known).toContain(option)
  })

  test('each input of the mcp tool is answered', async ({ w }) => {
    const peer = await w.serve([{ ...realEntry('everything'), serverName: 's' }])
    const long = await peer.ask({ tool: 'echo', args: { message: 'x'.repeat(60_000) } })
    const [, id] = /"more":("\w+")/.exec(long)!
    for (const span of spans(/^\{"(?:search|describe|instructions|connect|more|resource|prompt|tool": "s)/)) {
      const result = await peer.mcp(JSON.parse(filled(span).replace('"id"', id)))
      expect([span, result.isError]).toEqual([span, undefined])
    }
  })

  test('each setting loads', () => {
    const server = { serverName: 's', url: 'https://tracker.example/mcp' }
    const configs = [
      ...spans(/^(?:disabled|shared|stateless|oauth|directTools): /).map((span) => ({
        servers: [{ ...server, ...parseYaml(span) }],
      })),
    ]
    for (const config of configs) {
      const { warnings, inactive } = resolveConfig(config, { locate: () => JSON.stringify(config) })
      expect([...warnings, ...inactive.flatMap(({ problem }) => problem ?? [])]).toEqual([])
    }
  })
})
