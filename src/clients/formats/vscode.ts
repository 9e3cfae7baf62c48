import { asList, asMap, compact } from '../../config-edit/text/values.ts'
import type { JsonObject } from '../../support/json.ts'
import type { ClientFormat } from '../format.ts'
import { listsCommands, mentionObstacle, serverListObstacle } from '../rules.ts'
import { commonFormat, EDITOR_VARIABLES, readCommon } from './common.ts'

export const vscode: ClientFormat = {
  ...commonFormat('VS Code', EDITOR_VARIABLES, { type: 'stdio' }),
  usualFile: '.vscode/mcp.json',
  key: 'servers',
  hasHiddenState: true,
  optional: { cwd: true, sse: true },
  remote: (url, headers) => compact({ type: 'http', url, headers }),
  read: ({ gallery: _gallery, version: _version, ...entry }) => readCommon(entry),
  commandPolicy: listsCommands,
  rules: (server, files, entry) => ({
    obstacle:
      whyOnlyHere(entry) ??
      serverListObstacle(files) ??
      mentionObstacle(files, `${server}/`, `'${server}'`, `"${server}"`, `mcp_${server}_`),
  }),
}

/** What VS Code does to a launch, and our config does not. */
function whyOnlyHere({ args, env }: JsonObject): string | undefined {
  if (asList(args).some((arg) => /^~(?:$|[/\\])/.test(String(arg))))
    return 'only VS Code expands the ~ in its args'
  return Object.keys(asMap(env)).some((name) => /^path$/i.test(name))
    ? 'only VS Code adds its PATH to the inherited one'
    : undefined
}
