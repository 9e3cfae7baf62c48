export const TOOL_NAME = 'reload_plugin'
export const ROW_ID = 'plugin-reload'
export const MODES = ['auto', 'soft', 'hard'] as const

export type Mode = (typeof MODES)[number]

export const DEFINITION = {
  name: TOOL_NAME,
  description:
    'Restart one DSH plugin, group or MCP server, by entry id, module or server name. ' +
    'auto and hard load edited code, and roll back on failure. soft re-applies the old code.',
  parameters: {
    type: 'object',
    properties: {
      name: { type: 'string' },
      mode: { type: 'string', enum: MODES },
      dry_run: { type: 'boolean' },
    },
    required: ['name'],
  },
}
