import { Dsh } from '../support/dsh.ts'
import { test } from '../support/dsh-test.ts'
import { expect } from '../support/test.ts'

const nativeRow = (config, more = {}) => ({
  id: `mcp-${config.serverName}-row`,
  name: '@deepseek-ai/dsh-mcp-client',
  config: { transport: 'stdio', ...config },
  ...more,
})

async function measure(dsh: Dsh) {
  const { stdout, stderr } = await dsh.w.cli(['measure', '--json', '--profile', 'headless'], { env: dsh.env })
  return { stderr, servers: JSON.parse(stdout).servers }
}

test("a profile's servers are ours and those of its native rows, once each", async ({ dsh, w }) => {
  dsh.configure([w.scripted('ours'), w.scripted('both')], {
    insert: [
      nativeRow(w.scripted('both')),
      nativeRow(w.scripted('native', {}, { closeTimeoutMs: 500 })),
      nativeRow(w.scripted('off'), { disabled: true }),
    ],
  })
  const { servers, stderr } = await measure(dsh)
  expect(servers.map(({ name }) => name)).toEqual(['ours', 'both', 'native'])
  expect(stderr).toContain('native is still served by a native row')
})

test('a profile is measured before the plugin is installed, with its !!js values', async ({ w }) => {
  const dsh = new Dsh(w)
  const row = nativeRow(w.scripted('s', { toolsFromEnv: 'TOOLS' }, { env: { TOOLS: 'JS' } }), {
    disabled: 'NO',
  })
  dsh.patch(
    JSON.stringify([{ insert: [row] }])
      .replace('"JS"', `!!js "['a', 'b'].join()"`)
      .replace('"NO"', '!!js "1 > 2"'),
  )
  expect((await measure(dsh)).servers).toMatchObject([{ name: 's', native: { tools: 2 } }])
})
