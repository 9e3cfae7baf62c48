// Finds out whether a remote server still knows our session. The specification has it answer 404 when it does not,
// but servers also use 400, 401, 403, 410, 503 or an error in a 200, as a failing tool may. So we ask for a list.
import { type Envelope, fieldAt } from '../protocol/envelope.ts'
import { ABOUT_SESSION, NoAnswer, SessionExpired } from '../protocol/failures.ts'
import { errorOf, type Outcome } from '../protocol/outcome.ts'
import { asText } from '../support/json.ts'

export interface SessionHost {
  /** Makes a harmless request, which does not wait for a check. */
  askNow(): Promise<Outcome>
  onExpired(): void
}

export class RemoteSession {
  /** The check that is under way. It gives the server's refusal, if the session is gone. */
  checking?: Promise<Error | undefined>

  constructor(private readonly host: SessionHost) {}

  check(): Promise<Error | undefined> {
    this.checking ??= this.host.askNow().then((outcome) => {
      const refusal = outcome.result === undefined ? errorOf(outcome) : undefined
      if (refusal && endsSession(refusal)) {
        this.host.onExpired()
        return refusal
      }
      this.checking = undefined
      return undefined
    })
    return this.checking
  }

  noteAnswer(answer: Envelope): void {
    if (ABOUT_SESSION.test(asText(fieldAt(answer, ['error', 'message'])))) void this.check()
  }

  /** Gives `SessionExpired`, after which a call is sent again, only if the failed one provably did not run. */
  async explain(failure: NoAnswer): Promise<NoAnswer> {
    const { status, mayHaveRun, message } = failure
    if (status === undefined || status === 429) return failure
    const refusal = await this.check()
    // A tool that ran and then lost the session has its own words.
    const isRefusedAlike = refusal !== undefined && withoutIds(refusal.message) === withoutIds(message)
    const isUnrun = isRefusedAlike && (!mayHaveRun || (status < 500 && ABOUT_SESSION.test(message)))
    return isUnrun ? new SessionExpired(message) : failure
  }
}

/** An outage or a rate limit ends no session, and firewalls answer 403 for a rate too. */
function endsSession(refusal: Error): boolean {
  if (refusal instanceof SessionExpired) return true
  const isAboutSession = ABOUT_SESSION.test(refusal.message)
  if (!(refusal instanceof NoAnswer)) return isAboutSession
  const { status = 0, retryAfterMs } = refusal
  if (status < 400 || status === 429 || retryAfterMs !== undefined) return false
  return isAboutSession || [400, 401, 410].includes(status)
}

function withoutIds(text: string): string {
  return text.replace(/"id": ?(?:"[^"]*"|\w+)/g, '')
}
