// Loads the config and the host's settings for a command.
import { loadConfigFile } from '../config/file.ts'
import type { Config } from '../config/types.ts'
import type { GatewayHost } from '../gateway/context.ts'
import { cacheFolder, configPath } from '../support/folders.ts'
import { logToStderr } from '../support/product.ts'
import { inheritedEnvironment, scrubbedEnvironment } from '../transport/environment.ts'

export interface ConfigOptions {
  config?: string
  profile?: string
}

export async function loadConfig({ config, profile }: ConfigOptions): Promise<Config> {
  if (profile === undefined) return loadConfigFile(configPath(config))
  return (await import('../config/dsh-profile.ts')).loadProfileConfig(profile)
}

/** A profile's servers get the environment that DSH would give them. */
export function hostFor({ profile }: ConfigOptions): GatewayHost {
  const inherited = profile === undefined ? inheritedEnvironment() : scrubbedEnvironment()
  return { inherited, cacheFolder: cacheFolder(), log: logToStderr }
}
