import { ConfigFollowing } from '../serve/follow-config.ts'
import { configPath } from '../support/folders.ts'
import type { ConfigOptions } from './setup.ts'

/** A DSH profile has no one file to follow. */
export function followingFor({ config, profile }: ConfigOptions): ConfigFollowing | undefined {
  return profile === undefined ? new ConfigFollowing(configPath(config)) : undefined
}
