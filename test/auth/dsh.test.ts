import { test } from '../support/dsh-test.ts'
import { expect } from '../support/test.ts'
import { protectedServer } from './support.ts'

test('in DSH, the command in an error names the profile', async ({ w, dsh }) => {
  dsh.configure([(await protectedServer(w)).entry])
  const { results } = await dsh.run([['mcp', { tool: 'p__whoami' }]])
  expect(results[0]).toContain('`lazy-mcp login p --profile headless`')
})
