import { test } from '../support/dsh-test.ts'
import { expect } from '../support/test.ts'
import { batchesOnly } from './newer-shapes.ts'

test('a call is refused where no nested call can be made', async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')], batchesOnly(dsh))
  const { code, results } = await dsh.run([['mcp', { tool: 's__echo' }]])
  expect(code).toBe(0)
  expect(results[0]).toMatch(/^Error: .*no way to apply the tool's own rules, so nothing ran/)
  expect(w.received('s', 'tools/call')).toEqual([])
})
