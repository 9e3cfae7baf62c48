import { networkInterfaces } from 'node:os'
import { join } from 'node:path'
import { nodeOfMajor } from '../../scripts/nodes.js'
import { ROOT } from '../support/paths.ts'

/** Every switch that these programs have for telemetry and update checks, and credentials that open nothing. */
export const OFFLINE = {
  DO_NOT_TRACK: '1',
  OTEL_SDK_DISABLED: 'true',
  CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1',
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1',
  GITHUB_PERSONAL_ACCESS_TOKEN: 'dummy-github-token',
  GOOGLE_MAPS_API_KEY: 'dummy-maps-key',
  NOTION_TOKEN: 'dummy-notion-token',
  SLACK_BOT_TOKEN: 'dummy-slack-token',
  SLACK_TEAM_ID: 'T0000000',
  TAVILY_API_KEY: 'dummy-tavily-key',
}

export function hasOnlyLoopback() {
  return Object.values(networkInterfaces()).every((addresses) => addresses!.every(({ internal }) => internal))
}

function node24(): string {
  const node = nodeOfMajor(24)
  if (!node) throw new Error('This needs Node 24. Run: node scripts/setup.js --real')
  return node
}

/** The command line of a program in host/package.json. */
export function published(bin: string, ...args: string[]) {
  if (!hasOnlyLoopback()) throw new Error('Published programs run only under scripts/loopback-only.sh.')
  return [node24(), join(ROOT, 'test/real/host/node_modules/.bin', bin), ...args]
}

export function entryFor(serverName: string, [command, ...args]: string[], fields: object = {}) {
  return { serverName, command, args, ...fields }
}
