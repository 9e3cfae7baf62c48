import type { Path } from '../config/types.ts'
import { asList, asMap, getIn } from '../config-edit/text/values.ts'
import type { RuleFile } from './format.ts'

// Where a rule may or may not concern a server, it is taken to: wrapping in place is always safe.

export const PROJECT_SERVER = "it is a project's server, and must not become global"

/** Whether a glob or regular expression could match a name that starts with `prefix`. */
export function couldMatch(pattern: string, prefix: string): boolean {
  const literal = /^[\w-]*/.exec(pattern)?.[0] ?? ''
  if (literal === pattern) return `${pattern}__`.startsWith(prefix)
  return literal.startsWith(prefix) || prefix.startsWith(literal)
}

export function stringsAt(value: unknown, path: Path): string[] {
  return asList(getIn(value, path)).map(String)
}

const SERVER_LISTS = [
  'allowedMcpServers',
  'deniedMcpServers',
  'chat.mcp.allowedServers',
  'chat.mcp.deniedServers',
]

/** Claude Code and VS Code both allow or deny servers by name, URL or command. */
export function serverListObstacle(files: RuleFile[]): string | undefined {
  const found = files.find(({ value }) => SERVER_LISTS.some((key) => getIn(value, [key])))
  return found && `${found.file} lists the servers that may run`
}

export function listsCommands(files: RuleFile[]): RuleFile | undefined {
  return files.find(({ value }) =>
    SERVER_LISTS.some((key) => asList(getIn(value, [key])).some((rule) => asMap(rule).serverCommand)),
  )
}

/** A second file with settings for a server. They would be left with no server to apply to. */
export function overrideObstacle(files: RuleFile[], ...paths: Path[]): string | undefined {
  const [, second] = files.filter(({ value }) => paths.some((path) => getIn(value, path)))
  return second && `${second.file} has its own settings for it`
}

/** The events at which a hook can refuse a call. */
const GUARD_EVENT = /^(?:PreToolUse|PermissionRequest|BeforeTool)$/

/** A hook that may pick the server's tools by name, in its matcher or, if it guards every call, in its script. */
export function hookObstacle(files: RuleFile[], prefix: string): string | undefined {
  const concerns = (hook: unknown, event: string): boolean => {
    const matcher = String(asMap(hook).matcher ?? '')
    if (JSON.stringify(hook).includes(prefix)) return true
    if (/^(?:\.?\*)?$/.test(matcher)) return GUARD_EVENT.test(event)
    // Without an anchor, an expression such as `delete_.*` matches inside a longer name. Built-in tools are capitalised.
    if (/(?:^|[|(])(?!mcp)[a-z_][^|]*[.*+[\\]/.test(matcher) && !matcher.startsWith('^')) return true
    const choices = matcher.replace(/^\^?\(?(?:\?:)?|\)?\$?$/g, '').split(/[|,]/)
    return choices.some((choice) => couldMatch(choice.trim(), prefix))
  }
  const found = files.find(({ value }) =>
    Object.entries(asMap(getIn(value, ['hooks']))).some(([event, hooks]) =>
      asList(hooks).some((hook) => concerns(hook, event)),
    ),
  )
  return found && `a hook in ${found.file} applies to it`
}

/** A file whose text has one of the server's names, as a whole word. */
export function mentionObstacle(files: RuleFile[], ...names: string[]): string | undefined {
  const anyName = names.map(
    (name) => name.replace(/[^\w-]/g, '\\$&') + (/[a-z\d]$/i.test(name) ? '(?![a-z\\d-])' : ''),
  )
  const pattern = new RegExp(`(?<![\\w/-])(?:${anyName.join('|')})`, 'i')
  const found = files.find(({ text }) => pattern.test(text))
  return found && `a rule in ${found.file} names it`
}

/** A hook on all MCP calls, which would see `mcp` in place of the tool. */
export function eventObstacle(files: RuleFile[], event: RegExp): string | undefined {
  const found = files.find(({ value }) =>
    Object.keys(asMap(getIn(value, ['hooks']))).some((name) => event.test(name)),
  )
  return found && `a hook in ${found.file} applies to it`
}

export function proseOf(files: RuleFile[]): RuleFile[] {
  return files.filter(({ value }) => value === undefined)
}

/** Each file, with only one part of its value as its text. */
export function partOf(files: RuleFile[], ...paths: Path[]): RuleFile[] {
  return files.map((file) => ({
    ...file,
    text: JSON.stringify(paths.map((path) => getIn(file.value, path))),
  }))
}
