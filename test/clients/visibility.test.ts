import { readFileSync, writeFileSync } from 'node:fs'
import { LAZY_MCP, realEntry } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'
import { CLIENTS, setUp } from './clients.ts'

// Claude Code, and Codex with a model that it knows, keep MCP tools out of the prompt until the model searches.
test.for(CLIENTS)(
  '$name names our servers to the model once, with its own tool search on',
  async (client, { w }) => {
    const config = w.config([{ ...realEntry('everything'), serverName: 'zebra' }])
    const { model, file } = await setUp(w, client, 'demo', [...LAZY_MCP, 'serve', '--config', config])
    if (client.name === 'codex') writeFileSync(file, readFileSync(file, 'utf8').replace('"m"', '"gpt-6-sol"'))
    const { command, env } = client.turn(model.url, 'demo')
    expect(await w.run(command, { env: { ...env, ENABLE_TOOL_SEARCH: 'true' } })).toMatchObject({ code: 0 })
    expect(Math.max(...model.requests.map((body) => body.split('zebra').length - 1))).toBe(1)
  },
)
