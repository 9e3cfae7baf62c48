// The server behind `lazy-mcp ui`.
import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { workingLauncher } from '../clients/launcher.ts'
import { loadConfigFile } from '../config/file.ts'
import type { Config } from '../config/types.ts'
import type { GatewayHost } from '../gateway/context.ts'
import { Gateway } from '../gateway/gateway.ts'
import { checkOrigin, checkToken } from '../serve/http/access.ts'
import { HttpRefusal } from '../serve/http/messages.ts'
import { messageOf } from '../support/errors.ts'
import { boardHandlers } from './board.ts'
import { referencesIn } from './form/references.ts'
import type { Handlers, WorkbenchCalls } from './protocol.ts'
import { nameOf, Saver } from './saver.ts'
import { type Site, serveSite } from './site.ts'
import { storedEntries, storedSecrets } from './stored.ts'
import { tryEntry } from './try-entry.ts'

export interface WorkbenchOptions {
  /** Where the servers are configured, for a person to read. */
  source: string
  /** What Save writes to. A DSH profile has none. */
  file?: string
}

/** What `lazy-mcp ui` serves: the builder with Test and Save, and a dashboard over servers of its own. */
export class Workbench {
  readonly token = newToken()
  /** Buys the token once. Other users can read a browser's command line, so only this goes there. */
  ticket?: string = newToken()
  readonly #gateway: Gateway
  readonly #site: Site

  constructor(
    public config: Config,
    readonly host: GatewayHost,
    private readonly options: WorkbenchOptions,
  ) {
    this.#gateway = new Gateway(allAsleep(config), host)
    const owner = { kind: 'ui', source: options.source } as const
    const board = boardHandlers(() => ({ gateway: this.#gateway, config: this.config, owner }))
    this.#site = {
      kind: 'ui',
      handlers: { ...board, ...this.#handlers(), enter: async () => this.token },
      authorize: (request, call) => {
        const expected = call === 'enter' ? (this.ticket ?? this.token) : this.token
        checkToken(request, expected, 'in the URL that lazy-mcp ui printed')
        if (call === 'enter') this.ticket = undefined
      },
    }
  }

  /** Answers one HTTP request. It never rejects. */
  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      checkOrigin(request)
      await serveSite(this.#site, request, response)
    } catch (error) {
      const refusal = error instanceof HttpRefusal ? error : new HttpRefusal(500, messageOf(error))
      refusal.send(response)
    }
  }

  reconfigure(config: Config): boolean {
    this.config = config
    return this.#gateway.reconfigure(allAsleep(config))
  }

  #handlers(): Handlers<WorkbenchCalls> {
    const { file } = this.options
    const saver = file && new Saver(file)
    const writable = (): Saver => {
      if (!saver)
        throw new Error("A DSH profile is not saved from here. Copy the row into the profile's patch.")
      return saver
    }
    return {
      setup: async () => ({ launcher: workingLauncher(), canSave: Boolean(saver) }),
      test: (input, signal) =>
        tryEntry(
          input,
          this.host,
          storedSecrets(storedEntries(file), this.#gateway.registry.backends),
          signal,
        ),
      variables: async () =>
        storedEntries(file).map((fields) => ({
          server: nameOf(fields),
          names: referencesIn(fields).map(({ name }) => name),
        })),
      preview: async (input) => writable().preview(input),
      save: async (input) => {
        const backups = await writable().save(input)
        if (file && existsSync(file)) this.reconfigure(loadConfigFile(file))
        return { backups }
      },
    }
  }
}

function newToken(): string {
  return randomBytes(32).toString('base64url')
}

/** Opening the page starts nothing, not even an eager server. */
function allAsleep(config: Config): Config {
  return { ...config, servers: config.servers.map((server) => ({ ...server, lifecycle: 'lazy' })) }
}
