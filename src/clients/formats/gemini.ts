import { compact, getIn } from '../../config-edit/text/values.ts'
import type { ClientFormat, VariableSyntax } from '../format.ts'
import { hookObstacle, mentionObstacle, partOf, proseOf, stringsAt } from '../rules.ts'
import { commonFormat, readCommon, SHELL_VARIABLES, toolFilters } from './common.ts'

/**
 * `$NAME` works without braces too. Gemini CLI leaves one that is unset as it is, so the `$word` in `pa$word` may
 * be text. That is left to the client, like `%NAME%`, which depends on the system.
 */
const variables: VariableSyntax = {
  pattern:
    /\$(?:\{|(?=[A-Z\d_]+\b))(?<name>[A-Za-z_]\w*)(?:(?<=\{\w+)(?::-(?<fallback>[^}]*))?\}|(?<=\$\w+)\b)|\$[\w{]+|%[A-Z_]{3,}%/g,
  write: SHELL_VARIABLES.write,
}

export const gemini: ClientFormat = {
  ...commonFormat('Gemini CLI', variables),
  usualFile: '~/.gemini/settings.json',
  callTimeout: { field: 'timeout', unitMs: 1, defaultMs: 600_000 },
  optional: { cwd: true, sse: true, includeTools: 'includeTools', excludeTools: 'excludeTools' },
  remote: (httpUrl, headers) => compact({ httpUrl, headers }),
  read({ httpUrl, includeTools, excludeTools, trust: _trust, ...entry }) {
    // A tool may be listed with its parameters, as `name(a, b)`.
    const included = Array.isArray(includeTools)
      ? includeTools.map((tool) => String(tool).replace(/\(.*/s, ''))
      : includeTools
    const type = httpUrl ? 'http' : entry.type
    return {
      ...readCommon({ ...entry, type }),
      url: httpUrl ?? entry.url,
      ...toolFilters(included, excludeTools),
    }
  },
  isOff: (server, files) =>
    files.some(({ value, isGlobal }) => {
      const allowed = stringsAt(value, ['mcp', 'allowed'])
      const isExcluded =
        stringsAt(value, ['mcp', 'excluded']).includes(server) ||
        (allowed.length > 0 && !allowed.includes(server))
      return isGlobal && (isExcluded || getIn(value, [server.toLowerCase(), 'enabled']) === false)
    }),
  rulePlaces: (settings) => ['policyPaths', 'adminPolicyPaths'].flatMap((key) => stringsAt(settings, [key])),
  rules(server, files) {
    const listing = files.find(({ value }) => getIn(value, ['mcp', 'allowed']))
    const local = partOf(
      files.filter(({ isGlobal }) => !isGlobal),
      ['mcpServers'],
    )
    const named = [
      ...partOf(files, ['mcp'], ['tools', 'exclude'], ['excludeTools'], ['agents']),
      ...local,
      ...proseOf(files),
    ]
    return {
      obstacle:
        (listing && `${listing.file} lists the servers that may run`) ??
        hookObstacle(files, `mcp_${server}_`) ??
        mentionObstacle(
          named,
          `mcp_${server}_`,
          'mcp_*',
          `${server}__`,
          `"${server}"`,
          `'${server}'`,
          'mcpName = "*"',
        ),
    }
  },
}
