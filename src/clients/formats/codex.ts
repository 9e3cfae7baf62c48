import { asMap, compact, getIn } from '../../config-edit/text/values.ts'
import { mapStrings } from '../../support/json.ts'
import type { ClientFormat } from '../format.ts'
import { hookObstacle, mentionObstacle, overrideObstacle, proseOf } from '../rules.ts'
import { toolFilters } from './common.ts'

/** Codex expands nothing, and names variables in fields of their own. `read` marks those with a NUL, which no real value has. */
const NAMED_VARIABLE = /\0(?<name>\w+)(?:\?(?<fallback>))?\0/g

function reference(name: string, isOptional = false): string {
  return `\0${name}${isOptional ? '?' : ''}\0`
}

export const codex: ClientFormat = {
  title: 'Codex',
  usualFile: '~/.codex/config.toml',
  syntax: 'toml',
  key: 'mcp_servers',
  references: NAMED_VARIABLE,
  passedOn: ['required'],
  callTimeout: { field: 'tool_timeout_sec', unitMs: 1000, defaultMs: 300_000 },
  local: ([command, ...args], env, forwarded) =>
    compact({ command, args, env, env_vars: [...(forwarded?.keys() ?? [])] }),
  optional: {
    cwd: true,
    includeTools: 'enabled_tools',
    excludeTools: 'disabled_tools',
    disabled: { enabled: false },
  },
  remote: (url, http_headers) => compact({ url, http_headers }),
  read(entry) {
    const { enabled, env_vars, startup_timeout_sec, enabled_tools, disabled_tools, ...rest } = entry
    const {
      http_headers,
      env_http_headers,
      bearer_token_env_var: bearer,
      default_tools_approval_mode: mode,
      ...fields
    } = rest
    const headers = {
      ...asMap(http_headers),
      ...mapStrings(asMap(env_http_headers), (name) => reference(name, true)),
      ...(bearer ? { Authorization: `Bearer ${reference(String(bearer))}` } : {}),
    }
    return {
      ...fields,
      // To approve in advance is the one mode that is safe to drop.
      default_tools_approval_mode: mode === 'approve' ? undefined : mode,
      headers,
      inherits: env_vars,
      startupTimeoutMs: startup_timeout_sec === undefined ? undefined : Number(startup_timeout_sec) * 1000,
      ...toolFilters(enabled_tools, disabled_tools),
      disabled: enabled === false,
    }
  },
  commandPolicy: (files) =>
    files.find(({ value }) =>
      Object.values(asMap(getIn(value, ['mcp_servers']))).some((rule) => asMap(rule).identity),
    ),
  whyUnwrappable(server, files, { environment_id: environment = 'local' }) {
    if (environment !== 'local') return 'it runs in another environment, which may not have lazy-mcp'
    // Files merge field by field, so one's args would meet another's command.
    const path = ['mcp_servers', server]
    return overrideObstacle(files, [...path, 'command'], [...path, 'args'])
  },
  rules(server, files) {
    const prefix = `mcp__${server.replaceAll('-', '_')}__`
    return {
      obstacle:
        overrideObstacle(files, ['mcp_servers', server]) ??
        hookObstacle(files, prefix) ??
        hookObstacle(files, `mcp__${server}__`) ??
        mentionObstacle(proseOf(files), prefix, `mcp_servers.${server}`, `mcp_servers."${server}"`),
    }
  },
}
