import { oneLine } from './text.ts'

/** DSH's own rule for which variables a server does not inherit, plus other names that hold credentials. */
const SECRET_NAME =
  /key|passw|passphrase|secret|token|credential|cookie|auth(?!or(?!iz))(?!_sock|ority)|(?:^|[_-])(?:pat|pass|dsn|sig)$/i
/** `MYSQL_PWD` holds a password, and `START_PWD` a folder. */
const PASSWORD_OR_FOLDER = /[_-]pwd$/i
/** In the connection strings of ODBC (`Uid=a;Pwd=b`) and libpq (`user=a password=b`). */
const PASSWORD_FIELD = /[;\s](?:[Pp]assword|PASSWORD|[Pp]wd|PWD(?!=\/))=([^\s;]+)/g
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/g
const URL_PARAMETER = /[?&;]([\w-]{1,64})=([^\s&#;]+)/g
/** Settings such as MAX_TOKENS=4096 have a secret's name, and hiding them would garble messages. */
const PLAIN_SETTING = /^(?:\d{1,5}|true|false|none|null|auto)$/i
/** An error that names a folder is of no use without it. Base64 may start with a slash too. */
const PATH = /^(?:~?\/(?=[^/]*\/|[^A-Z]*$)|[A-Za-z]:[/\\])[^+=]*$/
/** A value such as `postgres` is also the start or the end of other names, which give nothing away. */
const WORD = /^[a-z]{1,12}$/
const MIN_CERTAIN_LENGTH = 4
const MIN_POSSIBLE_LENGTH = 8
const KEPT_SPELLINGS = 16
const MASKED_LENGTH = 64 * 1024
const EXCERPT_LENGTH = 300
/** Valid JSON never holds this character unescaped. */
const SLOT = '\x1f'

/**
 * The values that must not be shown for one server. A certain secret is hidden everywhere. A possible one is
 * any other configured value: it is hidden in errors and logs, but may well be a word in a tool's description.
 */
export class Secrets {
  readonly #certain = new Map<string, string>()
  readonly #fetched = new Set<string>()
  readonly #possible = new Map<string, string>()
  readonly #followers = new Set<Secrets>()

  /** Gives `other` the certain secrets, and each new one until the returned function is called. */
  shareWith(other: Secrets): () => void {
    this.#followers.add(other)
    this.#tell([other])
    return () => void this.#followers.delete(other)
  }

  addCertain(label: string, value: string): void {
    const before = this.#certain.size
    remember(this.#certain, label, value, MIN_CERTAIN_LENGTH)
    if (this.#certain.size > before) this.#tell(this.#followers)
  }

  /** A value that only a start reveals. The next launch could not fill its slot, so it gets none. */
  addFetched(name: string, value: string): void {
    const before = new Set(this.#certain.keys())
    this.addCertain(name, value)
    this.addEmbedded(name, value)
    for (const spelling of this.#certain.keys()) if (!before.has(spelling)) this.#fetched.add(spelling)
    this.#tell(this.#followers)
  }

  /** A fetched value that may be new with every answer. Only the last few are kept. */
  addChanging(name: string, value: string): void {
    if (this.#certain.has(value)) return
    const earlier = [...this.#certain].filter(([, label]) => label === name)
    for (const [spelling] of earlier.slice(0, -KEPT_SPELLINGS)) {
      this.#certain.delete(spelling)
      this.#fetched.delete(spelling)
    }
    this.addFetched(name, value)
  }

  addConfigured(name: string, value: string): void {
    if (isSecret(name, value)) this.addCertain(name, value)
    else if (!PATH.test(value)) remember(this.#possible, name, value, MIN_POSSIBLE_LENGTH)
    this.addEmbedded(name, value)
  }

  addInherited(name: string, value: string): void {
    if (isSecret(name, value)) remember(this.#certain, name, value, MIN_POSSIBLE_LENGTH)
    this.addEmbedded(name, value)
  }

  /** Finds `--token VALUE`, `--token=VALUE`, `TOKEN=VALUE` and `Authorization: VALUE`. */
  addArguments(args: readonly string[]): void {
    args.forEach((arg, index) => {
      const flag = /^--?([\w-]+)$/.exec(args[index - 1] ?? '')?.[1]
      const pair = /^-{0,2}([\w-]+)(?:=|:\s*)(.+)$/s.exec(arg)
      if (flag && isSecret(flag, arg) && !arg.startsWith('-')) this.addCertain(flag, arg)
      if (pair?.[1] && pair[2] && isSecret(pair[1], pair[2])) this.addCertain(pair[1], pair[2])
      this.addEmbedded('argument', arg)
    })
  }

  /** Finds the credentials inside a URL or connection string. */
  addEmbedded(label: string, text: string): void {
    if (text.includes('='))
      for (const [, password = ''] of text.matchAll(PASSWORD_FIELD))
        this.addCertain(`${label} password`, password)
    if (!text.includes('://')) return
    for (const [, password = ''] of text.matchAll(URL_PASSWORD))
      this.addCertain(`${label} password`, password)
    for (const [, name = '', value = ''] of text.matchAll(URL_PARAMETER)) {
      if (isSecret(name, value)) this.addCertain(name, value)
    }
  }

  /** For errors and logs. */
  mask(text: string): string {
    return hide(text, [...this.#certain, ...this.#possible])
  }

  /** The start of what a server sent, for an error. Masking comes before cutting, so no part of a secret is left. */
  excerpt(sent: string | Buffer): string {
    const text =
      typeof sent === 'string' ? sent.slice(0, MASKED_LENGTH) : sent.toString('utf8', 0, MASKED_LENGTH)
    return oneLine(this.mask(text), EXCERPT_LENGTH)
  }

  /** For text that a server wrote about itself. */
  maskCertain(text: string): string {
    return hide(text, [...this.#certain])
  }

  /** Whether the text holds a secret that `conceal` has no slot for. */
  isUnconcealable(text: string, minLength = 0): boolean {
    return [...this.#fetched].some((spelling) => spelling.length >= minLength && text.includes(spelling))
  }

  /** Swaps the certain secrets in JSON text for slots, which `reveal` fills again in a later launch. */
  conceal(json: string): string {
    return replaceAny(json, new Map(this.#slots()))
  }

  /** Undefined when this launch lacks a secret that the text needs. */
  reveal(json: string): string | undefined {
    const revealed = replaceAny(json, new Map(this.#slots().map(([value, slot]) => [slot, value])))
    return hasSlots(revealed) ? undefined : revealed
  }

  #tell(others: Iterable<Secrets>): void {
    for (const other of others) {
      for (const [spelling, label] of this.#certain) other.#certain.set(spelling, label)
      for (const spelling of this.#fetched) other.#fetched.add(spelling)
    }
  }

  #slots(): [value: string, slot: string][] {
    const counts = new Map<string, number>()
    return [...this.#certain]
      .filter(([value]) => !this.#fetched.has(value))
      .map(([value, label]) => {
        counts.set(label, (counts.get(label) ?? 0) + 1)
        return [JSON.stringify(value).slice(1, -1), `${SLOT}${label} ${counts.get(label)}${SLOT}`]
      })
  }
}

/** Whether `conceal` has taken a secret out of the text. */
export function hasSlots(json: string): boolean {
  return json.includes(SLOT)
}

function isSecret(name: string, value: string): boolean {
  return SECRET_NAME.test(name) || (PASSWORD_OR_FOLDER.test(name) && !value.startsWith('/'))
}

/** Servers print a value whole, without its `Bearer`, line by line, or escaped for JSON, a URL or a form. */
function remember(known: Map<string, string>, label: string, value: string, minLength: number): void {
  const whole = value.trim()
  const parts = [whole, whole.replace(/^(?:bearer|basic|token)\s+/i, '')]
  if (whole.includes('\n'))
    parts.push(
      ...whole
        .split('\n')
        .map((line) => line.trim())
        .filter((line) => line.length >= 16),
    )
  for (const part of parts) {
    if (part.length < minLength || PLAIN_SETTING.test(part)) continue
    // A lone surrogate would make it throw.
    const escaped = encodeURIComponent(part.replace(/\p{Surrogate}/gu, '\ufffd'))
    // Few values have a character that a form spells otherwise, and a dormant wrapper is spared the class.
    const inForm = /[ ~!'()]/.test(part) ? String(new URLSearchParams([['', part]])).slice(1) : escaped
    for (const spelling of [part, JSON.stringify(part).slice(1, -1), escaped, inForm])
      known.set(spelling, label)
  }
}

function hide(text: string, known: [value: string, label: string][]): string {
  const labels = new Map(known.map(([value, label]) => [value, `[hidden ${label}]`]))
  return replaceAny(text, labels, (value) => (WORD.test(value) ? `(?<!_)${value}(?![a-z_])` : literal(value)))
}

function literal(text: string): string {
  return text.replace(/[^\w\s]/g, '\\$&')
}

/** Replaces in one pass, longest match first. */
function replaceAny(text: string, replacements: Map<string, string>, patternOf = literal): string {
  const present = [...replacements.keys()]
    .filter((key) => text.includes(key))
    .sort((a, b) => b.length - a.length)
  if (present.length === 0) return text
  const anyOf = new RegExp(present.map(patternOf).join('|'), 'g')
  return text.replace(anyOf, (key) => replacements.get(key) as string)
}
