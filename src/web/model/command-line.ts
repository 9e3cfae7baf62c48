import { parse } from 'shell-quote'
import { compact } from '../../adopt/text/values.ts'
import { nameOfPackage } from '../../config/package-name.ts'
import type { JsonObject } from '../../support/json.ts'
import { t } from '../language.ts'
import { fromClientText } from './references.ts'

/** No shell word holds a NUL, so it marks where a variable stood. */
const MARKED = /\0(?<name>[A-Za-z_]\w*)(?::-(?<fallback>[^\0]*))?\0/g
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s
/** An escape, a closed quote or a comment. */
const QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<!\S)#.*/gs
const URL_START = /^https?:\/\//i
const RUNNERS = /^(?:npx|pnpx|pnpm|yarn|bunx|bun|uvx|uv|pipx|node|deno|python3?|docker|podman|cmd)$/
/** The options of `claude`, `codex` and `gemini mcp add` that take a value. */
const ADD_OPTIONS =
  /^(?:-[eHst]|--(?:env|header|scope|transport|url|timeout|description|bearer-token-env-var|client-id|callback-port|(?:in|ex)clude-tools))$/
const ADD_SWITCHES = /^--(?:trust|client-secret)$/

/** Reads a README's command: a launch, a URL, or a client's `mcp add`. Text is JSON that the command carries. */
export function readCommandLine(line: string): JsonObject | string {
  if (/^https?:\/\/\S+$/i.test(line)) return readLaunch([line])
  const words = splitWords(line)
  const [, second, third, ...rest] = words
  if (second === '--add-mcp' && third) return third
  if (second === 'mcp' && third === 'add-json') {
    const at = rest.findIndex((word) => word.trimStart().startsWith('{'))
    return `{${JSON.stringify(rest[at - 1])}: ${rest[at]}}`
  }
  const ours = words.map((word) => fromClientText(word, MARKED, []))
  return second === 'mcp' && third === 'add' ? readAdd(ours.slice(3)) : readLaunch(ours)
}

function splitWords(line: string): string[] {
  const joined = line.replace(/^[$>] +/, '').replace(/[ \t][\\^`]\r?\n/g, ' ')
  const refusal = new Error(t('Paste one command, without pipes or redirections. No shell runs it.'))
  if (/^(?:[^'"\n]|'[^']*'|"[^"]*")*\n/.test(joined)) throw refusal
  // In a Windows path, a backslash escapes nothing.
  const options = /\b[A-Za-z]:\\/.test(joined) ? { escape: '^' } : {}
  const unquoted = (options.escape ? joined.replaceAll('\\', '') : joined).replace(QUOTED, '')
  if (/['"]/.test(unquoted)) throw new Error(t('A quote is not closed. Close it.'))
  const kept = joined.replace(/(?<=[\s=])<[\w -]+>(?=\s|$)/g, "'$&'")
  return parse(kept, (name) => (name ? `\0${name}\0` : '$'), options).flatMap((word) => {
    if (typeof word === 'string') return word
    if ('comment' in word) return []
    if (word.op === 'glob') return word.pattern
    throw refusal
  })
}

function readLaunch(words: string[]): JsonObject {
  const line = words[0] === 'env' ? words.slice(1) : words
  const start = line.findIndex((word) => !ASSIGNMENT.test(word))
  const [command = '', ...args] = start < 0 ? [] : line.slice(start)
  if (URL_START.test(command)) return { serverName: nameFromUrl(command), url: command }
  const env = Object.fromEntries(
    line.slice(0, start < 0 ? undefined : start).map((word) => splitAt(word, '=')),
  )
  return compact({ serverName: nameFromCommand(command, args), command, args, env })
}

function readAdd(words: string[]): JsonObject {
  const env: JsonObject = {}
  const headers: JsonObject = {}
  const options: Record<string, string> = {}
  const plain: string[] = []
  // Without `--`, options after the command are the command's own.
  const isOurs = (): boolean => plain.length < 2 || URL_START.test(plain[1] ?? '')
  const queue = [...words]
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    if (word === '--') plain.push(...queue.splice(0))
    else if (!word.startsWith('-') || !isOurs()) plain.push(word)
    else {
      const [flag, inline] = splitAt(word, '=')
      // Its value, if it has one, would be taken for the server's name.
      if (!ADD_OPTIONS.test(flag) && !ADD_SWITCHES.test(flag))
        throw new Error(t('The option {flag} is not known here. Remove it, or paste the config.', { flag }))
      const value = inline || (ADD_OPTIONS.test(flag) && queue.shift()) || ''
      if (flag === '-e' || flag === '--env') {
        const pairs = [value]
        while (ASSIGNMENT.test(queue[0] ?? '')) pairs.push(queue.shift() as string)
        Object.assign(env, Object.fromEntries(pairs.map((pair) => splitAt(pair, '='))))
      } else if (flag === '-H' || flag === '--header') {
        const [name, text] = splitAt(value, ':')
        headers[name.trim()] = text.trim()
      } else options[flag] = value
    }
  }
  const [serverName, ...launch] = plain
  const bearer = options['--bearer-token-env-var']
  if (bearer) headers.Authorization = `Bearer \${${bearer}}`
  const server = readLaunch(options['--url'] ? [options['--url']] : launch)
  const transport = (options['--transport'] ?? options['-t']) === 'sse' ? 'sse' : undefined
  return compact({
    ...server,
    serverName,
    transport,
    headers,
    env: { ...(server.env as object), ...env },
    oauth: compact({ clientId: options['--client-id'], callbackPort: options['--callback-port'] }),
    toolCallTimeoutMs: options['--timeout'],
    includeTools: options['--include-tools']?.split(','),
    excludeTools: options['--exclude-tools']?.split(','),
  })
}

function splitAt(word: string, mark: string): [string, string] {
  const [name = '', ...rest] = word.split(mark)
  return [name, rest.join(mark)]
}

function nameFromUrl(url: string): string | undefined {
  const labels = URL.canParse(url) ? new URL(url).hostname.split('.') : []
  return (
    labels.filter((label) => /^[a-z][\w-]{0,31}$/.test(label) && !/^(?:mcp|api|www)$/.test(label))[0] ??
    'server'
  )
}

function nameFromCommand(command: string, args: string[]): string {
  const isSubject = (arg: string): boolean => !/^(?:-|\/c$|run$|dlx$|npx$|[A-Z_]+$)|=|:\/\//.test(arg)
  const subject = (RUNNERS.test(command) && args.find(isSubject)) || command
  // An image's tag, a script's extension and the usual names of an entry file say nothing about the server.
  const bare = subject
    .replace(/(?<=.)[@:][^/\\]*$|\.\w{1,3}$/, '')
    .replace(/\b(?:index|main|dist|build)\b/g, '')
  return nameOfPackage(bare) ?? 'server'
}
