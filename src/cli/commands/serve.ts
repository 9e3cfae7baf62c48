import { Gateway } from '../../gateway/gateway.ts'
import { serveOnStdio } from '../../serve/stdio.ts'
import { logToStderr } from '../../support/product.ts'
import { followingFor } from '../following.ts'
import { type ConfigOptions, hostFor, loadConfig } from '../setup.ts'
import { exitOnSignals } from '../signals.ts'

export async function serve(options: ConfigOptions): Promise<void> {
  const following = followingFor(options)
  const host = { ...hostFor(options), logFailure: logToStderr, statusNotes: () => following?.notes() ?? [] }
  const gateway = new Gateway(await loadConfig(options), host)
  exitOnSignals()
  try {
    await gateway.load()
    if (process.stdin.isTTY) logToStderr('waiting for an MCP client on stdin. Ctrl-C stops it.')
    await serveOnStdio(gateway, () => following?.start(gateway))
  } finally {
    await Promise.all([following?.stop(), gateway.close()])
  }
}
