import { readCatalog, type Shelf } from '../../catalog/store.ts'
import { hasCode } from '../../relay/outcome.ts'
import type { SharedSession } from '../../relay/sharing/shared-session.ts'
import { UNSUPPORTED_VERSION } from '../../wire/error-codes.ts'

/**
 * Whether a server takes `initialize`, which decides how its modern clients are served. The relay stores no
 * refusal, so that a legacy client gets in after an upgrade. For this decision, one is kept on `shelf`.
 */
export async function speaksLegacy(session: SharedSession, shelf: Shelf): Promise<boolean> {
  if (readCatalog(shelf)) return false
  const outcome = await session.greet()
  if (hasCode(outcome, UNSUPPORTED_VERSION)) {
    await import('../../catalog/record.ts')
      .then(({ recordCatalog }) => recordCatalog(shelf, '{}'))
      .catch(() => 'a cache that cannot be written costs a start')
  }
  return outcome.result !== undefined
}
