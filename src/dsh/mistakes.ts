import { existsSync, readFileSync } from 'node:fs'
import type { Config, ServerConfig } from '../config/types.ts'
import { REFERENCE } from '../config/variables.ts'

const OLD_NAME = /^[^#\n]*\bname"?: *["']?dsh-mcp-lazy\b/m

/** Warnings for what DSH takes in silence. `profileUrl` is the profile's folder. */
export function silentMistakes({ servers, inactive }: Config, profileUrl?: string): string[] {
  if (servers.length + inactive.length > 0 || !profileUrl) return servers.flatMap(unexpanded)
  const patches = ['cordis.patch.yml', '../../cordis.patch.yml'].map((path) => new URL(path, profileUrl))
  return patches.some((patch) => existsSync(patch) && OLD_NAME.test(readFileSync(patch, 'utf8')))
    ? [
        'DSH skips the patch of row mcp-lazy, because it has name: dsh-mcp-lazy. Delete that line, or run lazy-mcp adopt --write.',
      ]
    : []
}

/** Arguments are left out, as a shell among them may do the expanding. */
function unexpanded({ name, launch }: ServerConfig): string[] {
  const [field, values] = launch.transport === 'stdio' ? ['env', launch.env] : ['headers', launch.headers]
  return Object.entries(values).flatMap(([key, value]) =>
    /^(?:\w+ )?$/.test(value.replace(REFERENCE, '')) && value.includes('${')
      ? `${field}.${key} of server "${name}" is sent as written, since DSH expands no \${NAME}. Write !!js process.env.NAME.`
      : [],
  )
}
