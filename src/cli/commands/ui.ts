import { existsSync } from 'node:fs'
import { resolveConfig } from '../../config/resolve.ts'
import { Workbench } from '../../dashboard/workbench.ts'
import { ConfigFollowing } from '../../serve/follow-config.ts'
import { listenOnLoopback } from '../../serve/http/listen.ts'
import { configPath } from '../../support/folders.ts'
import { logToStderr } from '../../support/product.ts'
// Loaded now, or the first Test's start time would include our loading of the SDK.
import '../../transport/http/http-transport.ts'
import { type ConfigOptions, hostFor, loadConfig } from '../setup.ts'
import { exitOnSignals } from '../signals.ts'
import { openBrowser } from './login-browser.ts'

export interface UiOptions extends ConfigOptions {
  port: number
  open: boolean
}

/** Runs until it is signalled. */
export async function ui(options: UiOptions): Promise<void> {
  const file = options.profile === undefined ? configPath(options.config) : undefined
  // A new user has no config yet, and Save makes it.
  const isMissing = (): boolean => file !== undefined && !existsSync(file)
  const config = isMissing() ? resolveConfig({}, { locate: () => '' }) : await loadConfig(options)
  const following = file ? new ConfigFollowing(file) : undefined
  const host = { ...hostFor(options), takesAnyCatalog: true, statusNotes: () => following?.notes() ?? [] }
  const workbench = new Workbench(config, host, { file, source: file ?? `--profile ${options.profile}` })
  exitOnSignals()
  const { origin } = await listenOnLoopback(options.port, (request, response) => {
    if (!isMissing()) following?.start(workbench)
    void workbench.handle(request, response)
  })
  // A fragment is never sent, so the token reaches no server's log and no Referer.
  logToStderr(`open ${origin}/#token=${workbench.token} (Ctrl-C stops it)`)
  if (options.open) openBrowser(new URL(`${origin}/#ticket=${workbench.ticket}`))
}
