import { compact } from '../../config-edit/text/values.ts'
import type { ClientFormat } from '../format.ts'
import { eventObstacle } from '../rules.ts'
import { commonFormat, EDITOR_VARIABLES, readCommon } from './common.ts'

export const windsurf: ClientFormat = {
  ...commonFormat('Windsurf', EDITOR_VARIABLES),
  usualFile: '~/.codeium/windsurf/mcp_config.json',
  optional: { excludeTools: 'disabledTools', disabled: { disabled: true } },
  remote: (serverUrl, headers) => compact({ serverUrl, headers }),
  read: ({ serverUrl, disabledTools, ...entry }) => ({
    url: serverUrl,
    ...readCommon(entry),
    excludeTools: disabledTools,
  }),
  rules: (_server, files) => ({ obstacle: eventObstacle(files, /mcp/i) }),
}
