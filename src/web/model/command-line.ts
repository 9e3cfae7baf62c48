import { parse } from 'shell-quote'
import { unwrapEntry } from '../../clients/wrapping.ts'
import { nameOfPackage } from '../../config/package-name.ts'
import { joinParts, readClientText } from '../../config/references.ts'
import { asList, asMap, compact } from '../../config-edit/text/values.ts'
import { t } from '../../dashboard/language.ts'
import type { JsonObject } from '../../support/json.ts'
import { idleTimeoutOf } from './paste-client.ts'

/** No shell word holds a NUL, so it marks where a variable stood. */
const MARKED = /\0(?<name>[A-Za-z_]\w*)(?::-(?<fallback>[^\0]*))?\0/g
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s
/** An escape, a closed quote or a comment. */
const QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<!\S)#.*/gs
/** What a shell would replace, and a server would get as it stands. */
const SUBSTITUTION = /(?<!\\)(?:\$\([^()]*\)|`[^`]*`)/
const HOME = /(?<=\s|(?<!\S)\w+=)~(?=[/\s]|$)/
const URL_START = /^https?:\/\//i
const RUNNERS = /^(?:npx|pnpx|pnpm|yarn|bunx|bun|uvx|uv|pipx|node|deno|python3?|docker|podman|cmd)$/
/** The options of a runner whose value says nothing about the server. */
const RUNNER_OPTIONS = /^(?:-[uvw]|--(?:entrypoint|env-file|name|network|platform|python|user|volume|with))$/
/** The options of `claude`, `codex`, `gemini` and `opencode mcp add` that take a value, and their other names. */
const ADD_OPTIONS = [
  ['--env', '-e'],
  ['--header', '-H'],
  ['--transport', '-t', '--type'],
  ['--scope', '-s'],
  ['--client-id', '--oauth-client-id'],
  ...['--url', '--timeout', '--description', '--include-tools', '--exclude-tools'].map((name) => [name]),
  ...['--bearer-token-env-var', '--callback-port', '--oauth-client-secret'].map((name) => [name]),
]
const ADD_SWITCHES = ['--trust', '--client-secret', '--global']
/** The options that a client takes even after the server's command. Any other there is the command's. */
const LATE_OPTIONS = new Map([
  ['claude', /^--(?:env|header|transport|scope|client-id|client-secret|callback-port)$/],
  ['gemini', /^--(?:env|header|transport|scope|timeout|description|trust|(?:in|ex)clude-tools)$/],
])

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
  const ours = words.map((word) => joinParts(readClientText(word, MARKED, [])))
  return second === 'mcp' && third === 'add' ? readAdd(String(words[0]), ours.slice(3)) : readLaunch(ours)
}

function splitWords(line: string): string[] {
  const joined = line.replace(/^[$>] +/, '').replace(/[ \t][\\^`]\r?\n/g, ' ')
  const refusal = new Error(t('Paste one command, without pipes or redirections. No shell runs it.'))
  if (/^(?:[^'"\n]|'[^']*'|"[^"]*")*\n/.test(joined)) throw refusal
  // In a Windows path, a backslash escapes nothing.
  const options = /\b[A-Za-z]:\\/.test(joined) ? { escape: '^' } : {}
  const unquoted = (options.escape ? joined.replaceAll('\\', '') : joined).replace(QUOTED, '')
  if (/['"]/.test(unquoted)) throw new Error(t('A quote is not closed. Close it.'))
  const [text] = SUBSTITUTION.exec(joined.replace(QUOTED, (part) => (part[0] === '"' ? part : ''))) ?? []
  if (text) throw new Error(t('No shell runs this, so write out what {text} stands for.', { text }))
  const kept = joined
    .replace(new RegExp(`${QUOTED.source}|${HOME.source}`, 'gs'), (part) => (part === '~' ? '${HOME}' : part))
    .replace(/(?<=[\s=])<[\w -]+>(?=\s|$)/g, "'$&'")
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
  const inner = unwrapEntry({ command, args }, true)
  const serverName = nameFromCommand(String(inner.command), asList(inner.args).map(String))
  return compact({ serverName, ...inner, env, idleTimeout: idleTimeoutOf({ command, args }) })
}

function readAdd(client: string, words: string[]): JsonObject {
  const { plain, options } = parseAdd(client, words)
  const all = (name: string): string[] => options.flatMap(([flag, value]) => (flag === name ? value : []))
  const last = (name: string): string | undefined => all(name).at(-1)
  const tools = (name: string): string[] => all(name).flatMap((list) => list.split(','))
  const [serverName, ...launch] = plain
  const [url, bearer] = [last('--url'), last('--bearer-token-env-var')]
  const server = readLaunch(url ? [url] : launch)
  const headers = [...all('--header'), ...(bearer ? [`Authorization: Bearer \${${bearer}}`] : [])]
  return compact({
    ...server,
    serverName,
    transport: last('--transport') === 'sse' ? 'sse' : undefined,
    headers: Object.fromEntries(headers.map((header) => splitAt(header, ':').map((part) => part.trim()))),
    env: { ...asMap(server.env), ...Object.fromEntries(all('--env').map((pair) => splitAt(pair, '='))) },
    oauth: compact({
      clientId: last('--client-id'),
      clientSecret: last('--oauth-client-secret'),
      callbackPort: last('--callback-port'),
    }),
    toolCallTimeoutMs: last('--timeout'),
    includeTools: tools('--include-tools'),
    excludeTools: tools('--exclude-tools'),
  })
}

function parseAdd(
  client: string,
  words: string[],
): { plain: string[]; options: [flag: string, value: string][] } {
  const plain: string[] = []
  const options: [string, string][] = []
  const queue = [...words]
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    const [flag, inline] = splitAt(word, '=')
    const [name] = ADD_OPTIONS.find((names) => names.includes(flag)) ?? []
    const hasCommand = plain.length > 1 && !URL_START.test(plain[1] ?? '')
    // In `docker run -e NAME`, there is no value for the client to set.
    const isLate =
      LATE_OPTIONS.get(client)?.test(name ?? flag) &&
      (name !== '--env' || ASSIGNMENT.test(inline || (queue[0] ?? '')))
    if (word === '--') plain.push(...queue.splice(0))
    else if (hasCommand && !isLate) plain.push(word)
    else if (name) {
      options.push([name, inline || queue.shift() || ''])
      while (name === '--env' && ASSIGNMENT.test(queue[0] ?? ''))
        options.push([name, queue.shift() as string])
    } else if (ADD_SWITCHES.includes(flag)) continue
    else if (!word.startsWith('-')) plain.push(word)
    // Its value, if it has one, would be taken for the server's name.
    else throw new Error(t('The option {flag} is not known here. Remove it, or paste the config.', { flag }))
  }
  return { plain, options }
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
  const isSubject = (arg: string, at: number): boolean =>
    !/^(?:-|\/c$|run$|dlx$|npx$|[A-Z_]+$)|=|:\/\//.test(arg) && !RUNNER_OPTIONS.test(args[at - 1] ?? '')
  const subject = (RUNNERS.test(command) && args.find(isSubject)) || command
  // An image's tag, a script's extension and the usual names of an entry file say nothing about the server.
  const bare = subject
    .replace(/(?<=.)[@:][^/\\]*$|\.\w{1,3}$/, '')
    .replace(/\b(?:index|main|dist|build)\b/g, '')
  return nameOfPackage(bare) ?? 'server'
}
