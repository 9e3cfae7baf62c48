import { dirname, join, resolve } from 'node:path'
import type { ClientFormat, RuleFile } from '../clients/format.ts'
import { FORMATS } from '../clients/formats/index.ts'
import type { Source } from '../clients/sources.ts'
import { toServer } from '../clients/to-server.ts'
import { configOf, lazyRole, wordsOf } from '../clients/wrapping.ts'
import { type Draft, targetOf } from '../config-edit/draft.ts'
import { asList, asMap, isSame } from '../config-edit/text/values.ts'
import { UsageError } from '../support/errors.ts'
import { configPath } from '../support/folders.ts'
import type { JsonObject } from '../support/json.ts'
import type { Plan, Subject } from './plan.ts'
import { addServer, canAddServers, findServer } from './server-list.ts'
import { setValue } from './undo/steps.ts'

/** Without an underscore, at which Gemini CLI would split it. */
const GATEWAY_NAME = 'lazy-mcp'

/** Settings of the machine, which a server needs without naming them. */
const COMMON_VARIABLE =
  /^(?:HOME|PATH|PWD|USER(?:NAME|PROFILE)?|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|XDG_\w+|TMP(?:DIR)?|TEMP|(?:LOCAL)?APPDATA|HOME(?:DRIVE|PATH)|SYSTEM(?:ROOT|DRIVE)|PROGRAM(?:FILES|DATA)|(?:HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR))$/i

/** Moves the servers of one client file into our config, behind one `serve` entry. */
export class GatewayMove {
  readonly #format: ClientFormat
  readonly #path: string[]
  readonly #config: Draft
  readonly #variables = new Map<string, boolean>()
  readonly #moved: JsonObject[] = []
  readonly #switches: JsonObject = {}
  readonly #obstacle?: string

  constructor(
    private readonly plan: Plan,
    { client }: Source,
    private readonly draft: Draft,
    private readonly files: RuleFile[],
  ) {
    this.#format = FORMATS[client]
    const servers = asMap(draft.get([this.#format.key]))
    const existing = Object.keys(servers).find((name) => lazyRole(asMap(servers[name])) === 'gateway')
    this.#path = [this.#format.key, existing ?? GATEWAY_NAME]
    const words = wordsOf(asMap(draft.get(this.#path))).map(String)
    const named = existing && configOf(asMap(servers[existing]))
    this.#config = plan.drafts.open(
      existing ? configPath(named) : ownConfig(plan, client, draft.file),
      'config',
    )
    if (this.#config === draft || !canAddServers(this.#config.value)) {
      throw new UsageError(
        `${this.#config.file}: servers cannot be added to this file. Name another with --config.`,
      )
    }
    if (!existing && GATEWAY_NAME in servers) this.#obstacle = `another server is named ${GATEWAY_NAME}`
    const isOff =
      existing &&
      (this.#format.read(asMap(servers[existing])).disabled || this.#format.isOff?.(existing, files))
    if (isOff) this.#obstacle = `the entry ${existing} is switched off`
    if (words.includes('--profile') || /^[^/\\]*[$%{]|^\./.test(named || ''))
      this.#obstacle = `the entry ${existing} does not name its config by a full path`
  }

  /** Moves one server, or says why it cannot move. */
  take(subject: Subject, entry: JsonObject): string | undefined {
    const { plan, draft } = this
    const { denied = [], obstacle = this.#obstacle } =
      this.#format.rules?.(subject.server, this.files, entry) ?? {}
    const movable = obstacle ?? toServer(this.#format, subject.server, entry, denied)
    if (typeof movable === 'string') return movable
    const { server, variables } = movable
    const fixed = [...variables.keys()].find((name) => this.#givesOwnValue(name))
    if (fixed) return `the entry ${this.#path[1]} gives ${fixed} a value of its own`
    const namesake = findServer(this.#config.value, subject.server)
    if (namesake && !isSame(namesake, server)) return `${this.#config.file} has another server of this name`

    const steps = [
      ...addServer(plan, this.#config, [], server),
      setValue(draft, [this.#format.key, subject.server], undefined),
    ]
    plan.adopt({ ...subject, action: 'moved', to: [this.#config.file] }, steps)
    for (const [name, isOptional] of variables)
      this.#variables.set(name, isOptional || Boolean(this.#variables.get(name)))
    for (const field of this.#format.passedOn ?? []) if (entry[field] === true) this.#switches[field] = true
    this.#moved.push(server)
    if (asList(server.includeTools).length > 0) {
      plan.warnings.add(
        `${subject.server} allows only some tools, so here it offers no resources or prompts. To keep those, add read_resource and get_prompt to its includeTools.`,
      )
    }
    return undefined
  }

  /** Writes the `serve` entry, or adds to the one that is there. */
  finish(launcher: string[]): void {
    if (this.#moved.length === 0) return
    const { plan, draft } = this
    const { title, callTimeout, hasHiddenState } = this.#format
    this.#withholdNewVariables()
    const wanted = this.#format.local(
      [...launcher, 'serve', '--config', this.#config.file],
      {},
      this.#variables,
    )
    const entry = { ...asMap(draft.get(this.#path) ?? wanted), ...this.#switches }
    for (const key of ['env', 'environment'])
      if (wanted[key]) entry[key] = { ...asMap(wanted[key]), ...asMap(entry[key]) }
    if (wanted.env_vars)
      entry.env_vars = [...new Set([...asList(entry.env_vars), ...asList(wanted.env_vars)])]
    if (callTimeout) {
      const { field, unitMs, defaultMs } = callTimeout
      const longest =
        Math.max(...this.#moved.map(({ toolCallTimeoutMs }) => Number(toolCallTimeoutMs))) / unitMs
      if (longest > Number(entry[field] ?? defaultMs / unitMs)) entry[field] = longest
    }
    if (!isSame(entry, draft.get(this.#path))) plan.shared.push(setValue(draft, this.#path, entry))

    plan.warnings.add(
      `In ${title}, one approval of the mcp tool will cover all the moved servers, and all others in ${this.#config.file}.`,
    )
    if (hasHiddenState) {
      plan.warnings.add(
        `${title} keeps its own switches for servers and tools, which adopt cannot read. Move only what you have on, with --server.`,
      )
    }
  }

  /** What the `serve` entry passed on before this run, under our field names. */
  #gateway(): JsonObject {
    return this.#format.read(asMap(this.draft.get(this.#path)))
  }

  #givesOwnValue(name: string): boolean {
    const value = asMap(this.#gateway().env)[name]
    const references = [false, true].map((isOptional) => this.#format.variables?.write(name, isOptional))
    return value !== undefined && !references.includes(String(value))
  }

  /** One server's secret must not reach the others. What the entry forwarded already, they may rely on. */
  #withholdNewVariables(): void {
    const { env, inherits } = this.#gateway()
    const listed = [this.#config.get(['withholdEnv']) ?? []].flat()
    const known = new Set([...listed, ...Object.keys(asMap(env)), ...asList(inherits)])
    const names = [...this.#variables.keys()].filter(
      (name) => !known.has(name) && !COMMON_VARIABLE.test(name),
    )
    if (names.length === 0) return
    this.plan.shared.push(setValue(this.#config, ['withholdEnv'], [...listed, ...names]))
    this.plan.warnings.add(
      `In ${this.#config.file}, only a server that names them gets these variables: ${names.join(', ')}.`,
    )
  }
}

/** Two clients behind one config would gain each other's servers, past their own denials. The second gets its own. */
function ownConfig(plan: Plan, client: string, source: string): string {
  const owners = new Map(
    plan.remaining().flatMap(({ file, steps }) => steps.map((step) => [step.file, file] as const)),
  )
  const first = resolve(configPath(plan.options.config))
  let file = first
  for (let count = 1; (owners.get(targetOf(file)) ?? source) !== source; count++) {
    file = join(dirname(first), `${client}${count > 1 ? `-${count}` : ''}.yml`)
  }
  return file
}
