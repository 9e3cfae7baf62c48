/** Scores the tool search on labelled queries. docs/search.md gives the data format. */
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { program } from 'commander'
import { DEFAULT_LIMIT, hitLine } from '../src/catalog/signature.ts'
import { type Hit, type Ranking, type SearchableServer, SearchIndex } from '../src/search/index.ts'
import { Lexicon } from '../src/search/lexicon.ts'
import { compileVocabulary } from '../src/search/vocabulary/compile.ts'

interface Query {
  query: string
  kind: string
  relevant: { server: string; tool: string }[]
}

interface Outcome extends Query, Ranking {
  /** Of the first relevant hit, from 1. */
  rank: number
}

interface Options {
  vocabulary: boolean
  misses?: boolean
}

program
  .argument('<folder>', 'holds catalog.json and queries.jsonl, or folders that do')
  .option('--no-vocabulary', 'rank without synonyms, glossary and topics')
  .option('--misses', 'list the development queries whose first hit is wrong')
  .action((folder: string, options: Options) => {
    const sets = existsSync(folder) ? [folder, ...readdirSync(folder).map((name) => join(folder, name))] : []
    const found = sets.filter((set) => existsSync(join(set, 'catalog.json')))
    if (found.length === 0) program.error(`No catalog.json in ${folder} or its subfolders.`, { exitCode: 2 })
    for (const set of found) report(basename(set), run(set, options), options)
  })
  .parse()

function run(folder: string, { vocabulary }: Options): Outcome[] {
  const servers: SearchableServer[] = JSON.parse(readFileSync(join(folder, 'catalog.json'), 'utf8')).servers
  const index = new SearchIndex(servers, vocabulary ? {} : { lexicon: new Lexicon(compileVocabulary([])) })
  const lines = readFileSync(join(folder, 'queries.jsonl'), 'utf8').trim().split('\n')
  return lines.map((line) => {
    const query: Query = JSON.parse(line)
    const ranking = index.search(query.query)
    const at = ranking.hits.findIndex((hit) =>
      query.relevant.some(({ server, tool }) => server === hit.server && tool === hit.tool.name),
    )
    return { ...query, ...ranking, rank: at < 0 ? Number.POSITIVE_INFINITY : at + 1 }
  })
}

/** Split by the tool that is wanted, so that fitting one tool's queries cannot lift the held-out half. */
function isHeldOut({ relevant }: Query): boolean {
  return (
    createHash('sha256').update(`${relevant[0]?.server}/${relevant[0]?.tool}`).digest().readUInt8(0) % 2 === 1
  )
}

function report(name: string, outcomes: Outcome[], { misses }: Options): void {
  const development = outcomes.filter((outcome) => !isHeldOut(outcome))
  const groups: [string, Outcome[]][] = [
    ['all', outcomes],
    ['development', development],
    ['held out', outcomes.filter(isHeldOut)],
    ['confident', outcomes.filter(({ confident }) => confident)],
    ['not confident', outcomes.filter(({ confident }) => !confident)],
  ]
  for (const kind of new Set(outcomes.map((outcome) => outcome.kind))) {
    groups.push([`kind ${kind}`, outcomes.filter((outcome) => outcome.kind === kind)])
  }
  const bytes = outcomes.reduce((sum, { hits }) => sum + Buffer.byteLength(answer(hits)), 0)
  console.log(
    `\n${name}: the first ${DEFAULT_LIMIT} hits average ${Math.round(bytes / outcomes.length)} bytes`,
  )
  console.log(`${''.padEnd(18)}queries  hit@1  hit@5`)
  for (const [label, group] of groups.filter(([, group]) => group.length > 0)) {
    const cells = [group.length, hitRate(group, 1), hitRate(group, 5)]
    console.log(label.padEnd(18) + cells.map((cell) => String(cell).padStart(7)).join(''))
  }
  if (misses) for (const outcome of development.filter(({ rank }) => rank > 1)) console.log(miss(outcome))
}

function hitRate(outcomes: Outcome[], within: number): string {
  return ((100 * outcomes.filter(({ rank }) => rank <= within).length) / outcomes.length).toFixed(1)
}

function answer(hits: Hit[]): string {
  const shown = hits.slice(0, DEFAULT_LIMIT)
  return shown.map(({ server, tool }) => hitLine(`${server}__${tool.name}`, tool, true)).join('\n')
}

function miss({ query, rank, relevant, hits }: Outcome): string {
  const wanted = relevant.slice(0, 3).map(({ tool }) => tool)
  const got = hits.slice(0, 3).map(({ tool }) => tool.name)
  return `rank ${rank}: ${JSON.stringify(query)}\n  wanted ${wanted.join(', ')}; got ${got.join(', ')}`
}
