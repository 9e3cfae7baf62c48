/** The server answered a request with a JSON-RPC error. */
export class Refusal extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message)
  }
}

/** The server no longer knows our HTTP session, and so ran nothing. */
export class SessionExpired extends Error {}

/** A request got no answer. */
export class NoAnswer extends Error {
  constructor(
    cause: string,
    readonly mayHaveRun: boolean,
  ) {
    super(cause)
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
