// Where the settings section finds the plugin: an RPC channel, or from DSH 0.1.5 a route.

export const CHANNEL = '/lazy-mcp'
export const ROUTE = '/api/lazy-mcp-gateway/board'
