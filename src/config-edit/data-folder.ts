import envPaths from 'env-paths'

/** Not the cache, which may be cleared, nor the config folder, which people put under version control. */
export function dataFolder(): string {
  return process.env.LAZY_MCP_DATA_DIR || envPaths('lazy-mcp', { suffix: '' }).data
}
