import { expect, test } from 'vitest'
import { resolveConfig } from '../../src/config/resolve.ts'

function isStateless(line: string, fields = {}) {
  const [command, ...args] = line.split(' ')
  return resolveConfig(
    { servers: [{ serverName: 'filesystem', command, args, ...fields }] },
    { locate: () => '' },
  ).servers[0].stateless
}

test.for([
  'npx -y @modelcontextprotocol/server-filesystem@2026.8.31 /work',
  '/usr/bin/npx @modelcontextprotocol/server-memory',
  'uvx mcp-server-git==2026.10.19 --repository .',
  'node /app/node_modules/@modelcontextprotocol/server-slack/dist/index.js',
  'github-mcp-server stdio',
  'docker run -i --rm -e GITHUB_PERSONAL_ACCESS_TOKEN ghcr.io/github/github-mcp-server:v1',
])('%s counts as stateless, unless its entry says otherwise', (line) => {
  expect([isStateless(line), isStateless(line, { stateless: false })]).toEqual([true, false])
})

test.for([
  'npx -y @playwright/mcp @modelcontextprotocol/server-filesystem',
  'npx -y @other/server-filesystem',
  'npx -y @modelcontextprotocol/server-memory@npm:other',
  'uvx --from ./fork mcp-server-git',
  'node filesystem.js',
  'github-mcp-server stdio --dynamic-toolsets',
  'docker run -i -e GITHUB_DYNAMIC_TOOLSETS=1 ghcr.io/github/github-mcp-server',
])('%s may keep state', (line) => {
  expect(isStateless(line)).toBe(false)
})
