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

/** A request got no answer. `status` is the HTTP status that came in its place. */
export class NoAnswer extends Error {
  constructor(
    cause: string,
    readonly mayHaveRun: boolean,
    readonly status?: number,
  ) {
    super(cause)
  }
}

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

export function brokenAnswer(): NoAnswer {
  return new NoAnswer('its answer was not valid JSON-RPC', true)
}

export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error
}
