import type { ServerConfig } from '../../config/types.ts'
import type { ServerChannel } from '../../upstream/channel.ts'
import { type LaunchContext, ServerProcess } from '../../upstream/process/server-process.ts'

/** Starts the hub's servers, for every session and endpoint, and keeps their number within the limit. */
export class Launcher {
  readonly #running = new Set<{ name: string; pid?: number }>()

  constructor(private readonly max: number) {}

  get running(): { name: string; pid?: number }[] {
    return [...this.#running]
  }

  async start({ name, launch }: ServerConfig, context: LaunchContext): Promise<ServerChannel> {
    if (launch.transport !== 'stdio') {
      const { HttpChannel } = await import('../../upstream/session/http-channel.ts')
      return new HttpChannel(launch, context.secrets)
    }
    if (this.#running.size >= this.max) {
      throw new Error(
        `the hub is at its limit of ${this.max} running servers. Close a client, or raise --max-servers`,
      )
    }
    const slot: { name: string; pid?: number } = { name }
    const free = (): void => void this.#running.delete(slot)
    this.#running.add(slot)
    try {
      const server = await ServerProcess.start(launch, context)
      slot.pid = server.pid
      void server.ended.then(free)
      return server
    } catch (error) {
      free()
      throw error
    }
  }
}
