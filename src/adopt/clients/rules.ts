import type { Path } from '../../config/types.ts'
import { asList, asMap, getIn } from '../text/values.ts'
import type { RuleFile } from './format.ts'

// Where a rule may or may not concern a server, it is taken to: wrapping in place is always safe.

/** Whether a glob or regular expression could match a name that starts with `prefix`. */
export function couldMatch(pattern: string, prefix: string): boolean {
  const literal = /^[\w-]*/.exec(pattern)?.[0] ?? ''
  if (literal === pattern) return `${pattern}__`.startsWith(prefix)
  return literal.startsWith(prefix) || prefix.startsWith(literal)
}

export function stringsAt(value: unknown, path: Path): string[] {
  return asList(getIn(value, path)).map(String)
}

/** A hook that picks its tools by name, where the name may be one of the server's. */
export function hookObstacle(files: RuleFile[], prefix: string): string | undefined {
  const concerns = (hook: unknown): boolean => {
    const matcher = String(asMap(hook).matcher ?? '')
    const choices = /^(?:\.?\*)?$/.test(matcher)
      ? []
      : matcher.replace(/^\^?\(?(?:\?:)?|\)?\$?$/g, '').split(/[|,]/)
    return (
      choices.some((choice) => couldMatch(choice.trim(), prefix)) || JSON.stringify(hook).includes(prefix)
    )
  }
  const found = files.find(({ value }) =>
    Object.values(asMap(getIn(value, ['hooks'])))
      .flatMap(asList)
      .some(concerns),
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
