import { isReference, joinParts, type Part } from '../../config/references.ts'
import { isExpression } from '../../config/syntax.ts'
import { asList, asMap, setIn } from '../../config-edit/text/values.ts'
import { splitText } from '../../dashboard/form/references.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { Secrets } from '../../support/secrets.ts'

const HIDDEN = /\[hidden ([^\]]+)\]/

/** Swaps typed secrets for references, over all the servers of one output. */
export class SecretLifter {
  /** Each new variable, and the secret that it stands for. */
  readonly variables = new Map<string, string>()

  /** `taken` names the variables that already mean something. */
  constructor(private readonly taken: ReadonlySet<string> = new Set()) {}

  /** `fields` names those that can hold a reference in the output. */
  lift(server: JsonObject, fields = ['env', 'headers', 'args', 'url', 'oauth']): JsonObject {
    const owner = typeof server.serverName === 'string' ? server.serverName : 'mcp'
    const lifted = { ...server }
    for (const field of fields) {
      const value = server[field]
      const isShaped = field === 'url' ? value : field === 'args' ? Array.isArray(value) : isObject(value)
      if (!isShaped || isExpression(value)) continue
      if (field === 'url') lifted.url = this.#inside(value, owner)
      else if (field === 'oauth')
        lifted.oauth = setIn(
          value,
          ['clientSecret'],
          this.#whole('client_secret', asMap(value).clientSecret, `${owner}_`),
        )
      else if (field === 'args')
        lifted.args = asList(value).map((arg, at, all) => this.#inside(arg, owner, all[at - 1]))
      else {
        const pairs = Object.entries(asMap(value))
        const prefix = field === 'env' ? '' : `${owner}_`
        lifted[field] = Object.fromEntries(
          pairs.map(([name, text]) => [name, this.#whole(name, text, prefix)]),
        )
      }
    }
    return lifted
  }

  /** A variable or a header. A header keeps its `Bearer`. */
  #whole(name: string, value: unknown, prefix: string): unknown {
    const text = literalOf(value)
    if (text === undefined) return value
    const secrets = new Secrets()
    secrets.addConfigured(name, text)
    if (secrets.maskCertain(text) === text) return value
    const scheme = (prefix && /^(?:bearer|basic|token) +/i.exec(text)?.[0]) || ''
    const wanted = prefix ? `${prefix}${scheme ? 'token' : name.replace(/^x-/i, '')}`.toUpperCase() : name
    return joinParts([scheme, this.#reference(wanted, text.slice(scheme.length))])
  }

  /** An argument or a URL, of which only a part may be secret. */
  #inside(value: unknown, owner: string, previous?: unknown): unknown {
    const text = literalOf(value)
    if (text === undefined) return value
    const secrets = new Secrets()
    const isFlag = typeof previous === 'string' && /^--?[\w-]+$/.test(previous)
    // Docker's `-e GITHUB_TOKEN` and `--key-file PATH` name a secret without holding it.
    secrets.addArguments([
      isFlag && !/(?:file|path|env|type|mode|method)$/i.test(previous) ? previous : '',
      text,
    ])
    const masked = secrets.maskCertain(text)
    if (masked === text || HIDDEN.test(text)) return value
    const pieces = masked.split(HIDDEN)
    let done = 0
    const parts = pieces.map((piece, at): Part => {
      const start = done
      if (at % 2 === 0) {
        done += piece.length
        return piece
      }
      const next = pieces[at + 1] ?? ''
      done = at + 2 === pieces.length ? text.length - next.length : text.indexOf(next, start + 1)
      return this.#reference(
        `${owner}_${piece.replace(/^argument /, '')}`.toUpperCase(),
        text.slice(start, done),
      )
    })
    return joinParts(parts)
  }

  /** Two different secrets never share a variable. */
  #reference(wanted: string, secret: string): Part {
    const base = wanted.replace(/\W/g, '_').replace(/^\d/, '_$&')
    let name = base
    for (let count = 2; this.taken.has(name) || (this.variables.get(name) ?? secret) !== secret; count++)
      name = `${base}_${count}`
    this.variables.set(name, secret)
    return { name }
  }
}

function literalOf(value: unknown): string | undefined {
  const parts = typeof value === 'string' || typeof value === 'number' ? splitText(String(value)) : undefined
  return parts?.some(isReference) ? undefined : parts?.join('')
}
