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
    const isRefusedAlike =
      refusal instanceof NoAnswer && refusal.status === status && status < 500 && ABOUT_SESSION.test(message)
    return refusal && (!mayHaveRun || isRefusedAlike) ? new SessionExpired(message) : failure
  }
}

/** An outage or a rate limit ends no session. */
function endsSession(refusal: Error): boolean {
  if (refusal instanceof SessionExpired) return true
  if (!(refusal instanceof NoAnswer)) return ABOUT_SESSION.test(refusal.message)
  const { status = 0, message } = refusal
  return status >= 400 && status !== 429 && status !== 408 && (status < 500 || ABOUT_SESSION.test(message))
}
