import { realEntry, realServer } from '../../test/support/paths.ts'
import { type Peer, textOf } from '../../test/support/peer.ts'
import { processTree } from '../../test/support/processes.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, race, report, timed } from '../measure.ts'

const ECHO = { tool: 'everything__echo', args: { message: 'hi' } }
const CALL = `await call('${ECHO.tool}', ${JSON.stringify(ECHO.args)})`

/** Scripts and grep through `serve`, beside the same work without them. */
export default function benchScript() {
  return inWorkspace(async (w) => {
    await overhead(w)
    for (const megabytes of [2, 20]) await bulk(w, megabytes)
  })
}

async function use(peer: Peer, input: object) {
  const result = await peer.mcp(input)
  if (result.isError) throw new Error(textOf(result))
  return textOf(result)
}

async function overhead(w: Workspace) {
  const session = (isScript: boolean) => async () => {
    const peer = await w.serve([realEntry('everything')])
    peer.keeps = false
    const once = () => use(peer, isScript ? { script: CALL } : ECHO)
    const hundred = async () => {
      if (isScript) await use(peer, { script: `for (let n = 0; n < 100; n++) ${CALL}` })
      else for (let n = 0; n < 100; n++) await once()
    }
    for (let n = 0; n < 3; n++) await use(peer, ECHO)
    const first = await timed(once)
    const { later } = await race(15, { later: async () => ({ ms: await timed(once) }) })
    const { many } = await race(3, { many: async () => ({ ms: await timed(hundred) }) })
    const { mib } = processTree(peer.pid)[0]
    await peer.close()
    return { first, later: later.ms, each: many.ms / 100, mib }
  }
  const { ours, plain } = await race(5, { ours: session(true), plain: session(false) })
  const adds = (key: keyof typeof ours, ms: number) =>
    `+${ms} ms (is +${(ours[key] - plain[key]).toFixed(2)})`
  report('plain calls', [
    ['First script of one call, ms', ours.first, plain.first, adds('first', 100)],
    ['Later script of one call, ms', ours.later, plain.later, adds('later', 10)],
    ['Each of 100 calls, ms', ours.each, plain.each, adds('each', 1)],
    ['Memory after them, MiB', ours.mib, plain.mib],
  ])
}

async function bulk(w: Workspace, megabytes: number) {
  const rows = Array.from({ length: megabytes * 9000 }, (_, id) => ({
    id,
    name: `Customer ${id}`,
    email: `customer${id}@shop.example`,
    city: id % 4500 ? 'Oslo' : 'Lima',
    tags: ['a', 'b'],
  }))
  const text = JSON.stringify(rows)
  const args = { path: w.write('rows.json', text) }
  const peer = await w.serve([
    { serverName: 'files', command: process.execPath, args: [realServer('filesystem'), w.folder] },
  ])
  const [, more] = /"more":"(\w+)"/.exec(await use(peer, { tool: 'read_text_file', args }))!
  const time = (work: () => unknown) => async () => ({ ms: await timed(work) })
  const { filter, node, words, regex, scan } = await race(5, {
    filter: time(() =>
      use(peer, { script: `return saved('${more}').json.filter((row) => row.city === 'Lima').length` }),
    ),
    node: time(() => JSON.parse(text).filter((row) => row.city === 'Lima').length),
    words: time(() => use(peer, { more, grep: 'lima' })),
    regex: time(() => use(peer, { more, grep: '"L\\w+a"' })),
    scan: time(() => text.match(/"L\w+a"/gi)),
  })
  console.log(`${(text.length / 1e6).toFixed(1)} MB of JSON on one line, saved.`)
  report('plain Node', [
    ['A script filters it, ms', filter.ms, node.ms, `${megabytes * 100} ms`],
    ['grep for a word, ms', words.ms, scan.ms],
    ['grep for a pattern, ms', regex.ms, scan.ms],
  ])
  await peer.close()
}
