import { join } from 'node:path'
import { DSH_NODE as NEWER_NODE } from '../support/dsh.ts'
import { startHub } from '../support/hub.ts'
import { fixture, ROOT } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'

const SUITE = join(ROOT, 'test/conformance/host/node_modules/@modelcontextprotocol/conformance/dist/index.js')

test.for([
  ['2025-11-25', 30],
  ['2026-07-28', 37],
] as const)('/mcp/SERVER passes every required server scenario of %s', async ([revision, count], { w }) => {
  const entry = {
    serverName: 'fixture',
    command: process.execPath,
    args: [fixture('conformance-server.js')],
    stateless: true,
  }
  const hub = await startHub(w, [entry], ['--no-auth'])
  const { code, stdout } = await w.run([
    NEWER_NODE!,
    SUITE,
    'server',
    '--url',
    `${hub.url}/fixture`,
    '--requirements',
    revision,
  ])
  // The suite also runs scenarios that it does not score, and lists those again at the end.
  const [summary, unscored] = stdout.slice(stdout.indexOf('SUMMARY')).split('Not scored')
  const scored = summary.match(/^[✓✗] [\w-]+/gm)!.filter((line) => !unscored.includes(`${line} (`))
  expect(scored.filter((line) => !line.startsWith('✓'))).toEqual([])
  expect([code, scored.length]).toEqual([0, count])
})
