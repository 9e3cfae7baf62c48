import { compact } from '../../text/values.ts'
import type { ClientFormat } from '../format.ts'
import { mentionObstacle } from '../rules.ts'
import { commonFormat, EDITOR_VARIABLES, readCommon } from './common.ts'

export const vscode: ClientFormat = {
  ...commonFormat('VS Code', EDITOR_VARIABLES, { type: 'stdio' }),
  key: 'servers',
  hasHiddenState: true,
  remote: (url, headers) => compact({ type: 'http', url, headers }),
  read: ({ gallery: _gallery, version: _version, ...entry }) => readCommon(entry),
  rules: (server, files) => ({
    obstacle: mentionObstacle(files, `${server}/`, `'${server}'`, `"${server}"`, `mcp_${server}_`),
  }),
}
