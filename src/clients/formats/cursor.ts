import { compact } from '../../config-edit/text/values.ts'
import type { ClientFormat } from '../format.ts'
import { eventObstacle, mentionObstacle, partOf } from '../rules.ts'
import { commonFormat, EDITOR_VARIABLES } from './common.ts'

export const cursor: ClientFormat = {
  ...commonFormat('Cursor', EDITOR_VARIABLES),
  usualFile: '~/.cursor/mcp.json',
  hasHiddenState: true,
  remote: (url, headers) => compact({ url, headers }),
  rules: (server, files) => ({
    obstacle:
      eventObstacle(files, /MCP|ToolUse/i) ??
      mentionObstacle(partOf(files, ['permissions', 'deny']), `${server}:`, 'Mcp(*'),
  }),
}
