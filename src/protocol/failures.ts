// The ways in which a request ends without a result.

/** The server answered a request with a JSON-RPC error. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message)
  }
}

/** A request got no answer. `status` is the HTTP status that came in its place, with the wait that it asked for. */
export class NoAnswer extends Error {
  constructor(
    cause: string,
    readonly mayHaveRun: boolean,
    readonly status?: number,
    readonly retryAfterMs?: number,
  ) {
    super(cause)
  }
}

/** How servers word it when they no longer know a session. A tool may use these words too. */
export const ABOUT_SESSION = /session|not initialized/i

/** The server no longer knows our HTTP session, and so ran nothing. */
export class SessionExpired extends NoAnswer {
  constructor(cause: string) {
    super(cause, false)
  }
}

/** The server ran nothing, and will not until the user signs in. The message has the command. */
export class SignInNeeded extends NoAnswer {
  constructor(message: string) {
    super(message, false)
  }
}

export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error
}
