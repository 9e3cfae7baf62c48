/** The piece of work that tokens are counted over. docs/measure.md explains the model. */
export interface Task {
  /** Requests to the model when every tool is given natively. */
  requests: number
  /** Tools that the model looks for. Each server is as likely as any other to have one. */
  searches: number
  /** Tokens of prompt and conversation in a request. They count only where a search adds a request. */
  context: number
}

export interface TaskTokens {
  native: number
  /** The sum of the three below. */
  lazy: number
  definitions: number
  answers: number
  extraRequests: number
}

/** One part of the setup: a server, or the `mcp` tool itself. */
export interface Part {
  nativeTokens: number
  lazyTokens: number
  /** How many searches of a task are for this part, on average. */
  searches: number
  carriedTokens: number
}

/** What `part` adds to a task. `whole` has the searches and the definitions of all parts together. */
export function taskTokensOf(
  part: Part,
  whole: Pick<Part, 'searches' | 'lazyTokens'>,
  task: Task,
): TaskTokens {
  // Searches are spread evenly, the first at the start. Of n, search k is followed by (n - k) / n of the
  // task's requests and by n - k - 1 other searches, counting k from 0. These are the means over k.
  const n = Math.max(1, whole.searches)
  const laterRequests = (task.requests * (n + 1)) / (2 * n) + (n - 1) / 2
  const definitions = Math.round(task.requests * part.lazyTokens)
  const answers = Math.round(part.searches * part.carriedTokens * laterRequests)
  const extraRequests = Math.round(part.searches * (task.context + whole.lazyTokens))
  return {
    native: task.requests * part.nativeTokens,
    lazy: definitions + answers + extraRequests,
    definitions,
    answers,
    extraRequests,
  }
}
