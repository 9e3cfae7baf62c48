import { homedir } from 'node:os'
import { join } from 'node:path'
import envPaths from 'env-paths'

export function cacheFolder(): string {
  return process.env.LAZY_MCP_CACHE_DIR || envPaths('lazy-mcp', { suffix: '' }).cache
}

export function configFolder(): string {
  return envPaths('lazy-mcp', { suffix: '' }).config
}

/** No shell stands between a config and its server, so nothing else would expand `~`. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir())
}

/** Never a file found in the working directory: that would run a stranger's commands. */
export function configPath(named?: string): string {
  return named || process.env.LAZY_MCP_CONFIG || join(configFolder(), 'config.yml')
}
