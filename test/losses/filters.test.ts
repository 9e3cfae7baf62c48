import { startHub } from '../support/hub.ts'
import { realEntry } from '../support/paths.ts'
import { describe, expect, test } from '../support/test.ts'

const URI = 'demo://resource/static/document/features.md'
const TEMPLATE = 'demo://resource/dynamic/text/{resourceId}'

describe.for(['serve', '/mcp', '/mcp/SERVER'])('on %s', (mode) => {
  test.for([
    [{}, true, true],
    [{ excludeTools: ['read_resource'] }, false, true],
    [{ excludeTools: ['get_prompt'] }, true, false],
    [{ includeTools: ['echo'] }, false, false],
    [{ includeTools: ['echo', 'read_resource'] }, true, false],
  ] as const)(
    '%j gives resources: %s, and prompts: %s',
    async ([fields, hasResources, hasPrompts], { w }) => {
      const servers = [{ ...realEntry('everything'), ...fields }]
      const isGateway = mode !== '/mcp/SERVER'
      const client =
        mode === 'serve'
          ? await w.serve(servers)
          : await (await startHub(w, servers)).client(isGateway ? undefined : 'everything').open()
      if (isGateway) await client.call('mcp', { connect: 'everything' })
      const prefix = isGateway ? 'everything__' : ''
      const works = async (method: string, params: object) => {
        const { error } = await client.request(method, params)
        if (error) expect(error.message).toContain('is excluded by')
        return !error
      }
      const lists = async (method: string, field: string) =>
        (await client.request(method)).result[field].length > 0
      const complete = (ref: object, name: string) =>
        works('completion/complete', { ref, argument: { name, value: '' } })

      expect([
        await lists('resources/list', 'resources'),
        await lists('resources/templates/list', 'resourceTemplates'),
        await works('resources/read', { uri: URI }),
        await works('resources/read', { uri: `${isGateway ? 'lazy-mcp://everything/' : ''}${URI}` }),
        await works('resources/subscribe', { uri: URI }),
        await complete({ type: 'ref/resource', uri: TEMPLATE }, 'resourceId'),
      ]).toEqual(Array(6).fill(hasResources))
      expect([
        await lists('prompts/list', 'prompts'),
        await works('prompts/get', { name: `${prefix}simple-prompt` }),
        await complete({ type: 'ref/prompt', name: `${prefix}completable-prompt` }, 'department'),
      ]).toEqual(Array(3).fill(hasPrompts))
    },
  )
})

test.for([{ withholdEnv: { TOKEN: true } }, { witholdEnv: ['TOKEN'] }])(
  'with %j, no program gets what was to be withheld',
  async (setting, { w }) => {
    const peer = await w.serve({ ...setting, servers: [w.scripted('s')] }, { env: { TOKEN: 'sesame' } })
    expect(await peer.ask({ tool: 's__env', args: { name: 'TOKEN' } })).toMatch(/is off until.*withholdEnv/)
    expect(w.starts('s')).toEqual([])
  },
)

test('a filter at the top of the config, where it would hold for nothing, turns the servers off', async ({
  w,
}) => {
  const peer = await w.serve({ excludeTools: ['wipe'], servers: [w.scripted('s')] })
  expect(await peer.ask({ tool: 's__wipe' })).toMatch(
    /is off until.*excludeTools belongs in the entry of a server/,
  )
})
