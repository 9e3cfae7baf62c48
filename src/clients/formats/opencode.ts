import { asList, asMap, compact, getIn, isMapOfMaps } from '../../config-edit/text/values.ts'
import type { ClientFormat, RuleFile, Rules, VariableSyntax } from '../format.ts'
import { couldMatch, mentionObstacle, overrideObstacle, proseOf } from '../rules.ts'
import { forwarding } from './common.ts'

const variables: VariableSyntax = {
  pattern: /\{(?:env:(?<name>[A-Za-z_]\w*)|(?:env|file):[^}]*)\}/g,
  write: (name) => `{env:${name}}`,
}

export const opencode: ClientFormat = {
  title: 'opencode',
  usualFile: '~/.config/opencode/opencode.json',
  syntax: 'json',
  key: 'mcp',
  innerMaps: (value) =>
    isMapOfMaps(getIn(value, ['mcp', 'servers']))
      ? [{ path: ['mcp', 'servers'], whyStay: 'it is under mcp.servers, whose rules adopt cannot read' }]
      : [],
  variables,
  callTimeout: { field: 'timeout', unitMs: 1, defaultMs: 60_000 },
  local: (command, env, forwarded) =>
    compact({ type: 'local', command, environment: { ...forwarding(forwarded, variables), ...env } }),
  optional: { cwd: true, disabled: { enabled: false } },
  remote: (url, headers) => compact({ type: 'remote', url, headers }),
  read({ type: _type, command, environment, enabled, oauth, ...fields }) {
    const [program, ...args] = asList(command)
    return {
      command: program,
      args,
      env: environment,
      ...fields,
      oauth: oauth || undefined,
      disabled: enabled === false || fields.disabled === true,
    }
  },
  rules,
}

function rules(server: string, files: RuleFile[]): Rules {
  const prefix = `${server}_`
  const denied: string[] = []
  const concerning = (scope: unknown): [string, unknown][] =>
    ['tools', 'permission']
      .flatMap((key) => Object.entries(asMap(getIn(scope, [key]))))
      .filter(([glob]) => (/[*?]/.test(glob) ? couldMatch(glob, prefix) : glob.startsWith(prefix)))
  const isAllow = ([, action]: [string, unknown]): boolean => action === true || action === 'allow'

  for (const { file, value, isGlobal } of files) {
    const own = concerning(value)
    const agents = ['agent', 'mode']
      .flatMap((key) => Object.values(asMap(getIn(value, [key]))))
      .flatMap(concerning)
    // The last matching rule wins, so an allow rule may undo a denial.
    const isPlainDenial = ([glob, action]: [string, unknown]): boolean =>
      isGlobal && (action === false || action === 'deny') && glob.startsWith(prefix) && !glob.includes('?')
    const specific = own.filter((rule) => rule[0] !== '*' || !(isAllow(rule) || rule[1] === 'ask'))
    if (agents.some(([glob]) => glob !== '*') || !(specific.every(isAllow) || specific.every(isPlainDenial)))
      return { obstacle: `a rule in ${file} cannot be carried over` }
    denied.push(...specific.filter(isPlainDenial).map(([glob]) => glob.slice(prefix.length)))
  }
  return {
    denied,
    obstacle:
      overrideObstacle(files, ['mcp', server]) ?? mentionObstacle(proseOf(files), prefix, `${server}*`),
  }
}
