import { identify } from '../catalog/identity.ts'
import type { StdioLaunch } from '../config/types.ts'
import { Relay } from '../relay/relay.ts'
import { cacheFolder } from '../support/folders.ts'
import { logToStderr } from '../support/product.ts'
import { inheritedEnvironment, secretsOf } from '../upstream/environment.ts'
import { readLines } from '../wire/lines.ts'

/** `lazy-mcp -- COMMAND`. Until the server is needed, it loads no more than answering from the catalog takes. */
export function wrap(command: string, args: string[], idleMs?: number): void {
  const launch: StdioLaunch = {
    transport: 'stdio',
    command,
    args,
    env: {},
    envFrom: {},
    allowEmpty: [],
    envFromTimeoutMs: 0,
  }
  const inherited = inheritedEnvironment()
  const secrets = secretsOf(launch, inherited)
  const relay = new Relay({
    idleMs,
    log: logToStderr,
    send: (line) => void process.stdout.write(line),
    shelf: (variant) => ({ folder: cacheFolder(), identity: identify(launch, inherited, variant), secrets }),
    launch: async (signal) =>
      (await import('./wrapped-server.ts')).startWrapped(launch, { inherited, secrets, signal }),
  })
  readLines(process.stdin, {
    line: (bytes) => relay.receive(bytes),
    overflow: (head) => relay.refuseOversized(head),
  })
  const leave = (): void => {
    process.stdin.destroy()
    void relay.close()
  }
  process.stdin.on('end', leave).on('error', leave)
  process.stdout.on('error', leave)
}
