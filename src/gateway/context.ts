import type { Config } from '../config/types.ts'
import type { StateLedger } from '../upstream/lost-state.ts'
import type { FormatCall } from './answer.ts'
import type { BackendHost } from './backend.ts'
import type { CatalogLoader } from './catalog-loader.ts'
import type { DirectTools } from './direct-tools.ts'
import type { ServerRegistry } from './registry.ts'

export interface GatewayHost extends BackendHost {
  /** What else status should say, such as which servers the host still runs itself. */
  statusNotes?(): string[]
  /** For a host whose users do not call `mcp`, such as the command line. */
  formatCall?: FormatCall
  /** Whether a slow start is waited for until its timeout, as at a terminal. A model is told sooner what is slow. */
  waitsForStarts?: boolean
  /** Whether saved results end with the answer, as at a terminal, so that their ids are of no use. */
  keepsNoResults?: boolean
  /** Whether the model gets our schema as it is. Some clients forbid the parameters that it does not name. */
  keepsSchemas?: boolean
  /** For a client that has used servers through an earlier gateway. */
  ledger?: StateLedger
}

/** What the actions work with. */
export interface Context {
  config: Config
  host: GatewayHost
  registry: ServerRegistry
  catalogLoader: CatalogLoader
  ledger: StateLedger
  directTools: DirectTools
  formatCall: FormatCall
}
