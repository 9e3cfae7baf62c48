import type { Config } from '../config/types.ts'
import type { StateLedger } from '../upstream/state-ledger.ts'
import type { Spell } from './answer.ts'
import type { BackendHost } from './backend.ts'
import type { Discovery } from './discovery.ts'
import type { Promotions } from './promotions.ts'
import type { Roster } from './roster.ts'

export interface GatewayHost extends BackendHost {
  /** What else status should say, such as which servers the host still runs itself. */
  statusNotes?(): string[]
  /** For a host whose users do not call `mcp`, such as the command line. */
  spell?: Spell
}

/** What the actions work with. */
export interface Context {
  config: Config
  host: GatewayHost
  roster: Roster
  discovery: Discovery
  ledger: StateLedger
  promotions: Promotions
  spell: Spell
}
