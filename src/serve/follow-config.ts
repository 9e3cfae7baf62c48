import type { Config } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import type { Log } from '../support/product.ts'

/** Leaves the first moments to the client's opening requests. An edit made meanwhile is still seen. */
const START_DELAY_MS = 250

interface Reconfigurable {
  config: Config
  host: { log: Log }
  reconfigure(config: Config): boolean
}

/** Keeps a gateway or a hub in step with its config file. */
export class ConfigFollowing {
  #refusal?: string
  #timer?: NodeJS.Timeout
  #watching?: Promise<(() => void) | undefined>

  constructor(private readonly file: string) {}

  /** What status should say. */
  notes(): string[] {
    return this.#refusal ? [this.#refusal] : []
  }

  /** Only the first call counts. */
  start(gateway: Reconfigurable): void {
    this.#timer ??= setTimeout(() => {
      this.#watching = this.#watch(gateway).catch(
        (error: unknown) =>
          void gateway.host.log(`edits to ${this.file} are not followed: ${messageOf(error)}`),
      )
    }, START_DELAY_MS).unref()
  }

  async stop(): Promise<void> {
    clearTimeout(this.#timer)
    const unwatch = await this.#watching
    unwatch?.()
  }

  async #watch(gateway: Reconfigurable): Promise<() => void> {
    const { watchConfigFile } = await import('../config/watch.ts')
    const { log } = gateway.host
    return watchConfigFile(this.file, {
      current: () => gateway.config,
      accept: (config) => {
        this.#refusal = undefined
        if (gateway.reconfigure(config)) log(`applied the edit to ${this.file}`)
      },
      refuse: (reason) => {
        const refusal = `The edited config is not in use, and the last good one stays: ${reason}`
        if (refusal !== this.#refusal) log(refusal)
        this.#refusal = refusal
      },
    })
  }
}
