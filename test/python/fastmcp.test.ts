import { join } from 'node:path'
import { entryFor } from '../real/host.ts'
import { startHub, TOKEN } from '../support/hub.ts'
import { LAZY_MCP } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'
import { startIndex } from './package-index.ts'

const python = (file: string) => [
  'uvx',
  '--from',
  'fastmcp',
  'python',
  join(import.meta.dirname, 'programs', file),
]

test("FastMCP's client gets the same digits, images, progress, questions, resources and prompts through us", async ({
  w,
}) => {
  await startIndex(w)
  const seenThrough = async (target: string | string[], ...behind: string[]) => {
    const command = [...python('client.py'), JSON.stringify(target), ...behind]
    const { stdout, stderr, code } = await w.run(command, { env: { LAZY_MCP_TOKEN: TOKEN } })
    expect(code, stderr).toBe(0)
    // The gateway says which server asks.
    return JSON.parse(stdout.replace('Server \\"kitchen\\" asks: ', ''))
  }
  const server = python('server.py')
  const direct = await seenThrough(server)
  expect(JSON.stringify(direct)).toMatch(
    /2361183241434822606850.*image\/png.*steeping.*Which tea.*accept oolong/,
  )

  const config = [entryFor('kitchen', server)]
  const hub = await startHub(w, config)
  expect(await seenThrough([...LAZY_MCP, '--', ...server])).toEqual(direct)
  expect(await seenThrough([...LAZY_MCP, 'serve', '--config', w.config(config)], 'kitchen')).toEqual(direct)
  expect(await seenThrough(`${hub.url}/kitchen`)).toEqual(direct)
  expect(await seenThrough(hub.url, 'kitchen')).toEqual(direct)
})
