// The first code that runs in the sandbox: it gives a script its globals. It is sent there as its source text, and so
// can use nothing from outside itself.

/** What the sandbox's thread lends it. Only strings and numbers cross. */
export interface Host {
  call(id: number, name: string, args: string, stack: string): void
  setTimer(id: number, ms: number): void
  clearTimer(id: number): void
  /** Passes the result to `take`, or else gives an error. */
  saved(id: string): string | undefined
  log(text: string): void
  /** Gives the JSON with its long integers as marked strings, or nothing if it has none. */
  markIntegers(json: string): string | undefined
  end(value?: string, message?: string, stack?: string): void
}

export interface Guest {
  run(body: () => Promise<unknown>): void
  /** Takes a reply. The id 0 is for `saved`. */
  take(id: number, error?: string, text?: string, rest?: string): void
}

export function setUpGuest(host: Host, mark: string): Guest {
  const { parse, stringify } = JSON
  const marked = new RegExp(`"${mark}(-?\\d+)"`, 'g')
  const waiting = new Map<number, (error?: string, text?: string, rest?: string) => void>()
  const results = new WeakSet<object>()
  let lastId = 0

  JSON.parse = (json, reviver) => {
    const exact = String(json).includes('\0') ? undefined : host.markIntegers(String(json))
    if (exact === undefined) return parse(json, reviver)
    return parse(exact, function (this: unknown, key, value) {
      const real =
        typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value
      return reviver ? reviver.call(this, key, real) : real
    })
  }
  let hasMarked = false
  const toJson = (prototype: object, value: (this: never) => unknown): object =>
    Object.defineProperty(prototype, 'toJSON', { value, configurable: true, writable: true })
  toJson(BigInt.prototype, function (this: bigint) {
    hasMarked = true
    return mark + this
  })
  // Each would otherwise come out as {}.
  toJson(Map.prototype, function (this: Map<string, unknown>) {
    return Object.fromEntries(this)
  })
  toJson(Set.prototype, function (this: Set<unknown>) {
    return [...this]
  })
  toJson(Error.prototype, function (this: Error) {
    return this.message
  })
  toJson(Promise.prototype, () => {
    throw new TypeError('A promise stands where its value should. Add await')
  })
  JSON.stringify = ((...words: Parameters<typeof stringify>) => {
    const json = stringify(...words)
    return hasMarked ? json?.replace(marked, '$1') : json
  }) as typeof stringify

  const inWords = (value: unknown): string | undefined => {
    if (typeof value === 'string' || (typeof value === 'number' && !Number.isFinite(value)))
      return String(value)
    return results.has(value as object) ? (value as { text: string }).text : JSON.stringify(value)
  }

  /** Each form is made when it is first read, since a large text takes long to parse. */
  const resultOf = (text: string, rest = '{}'): object => {
    const others = (): { content?: unknown; structuredContent?: unknown } => JSON.parse(rest)
    const decode = (): unknown => {
      try {
        return JSON.parse(text)
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error
        return others().structuredContent
      }
    }
    let json: [unknown] | undefined
    let content: unknown
    const result = {
      text,
      get json() {
        json ??= [decode()]
        return json[0]
      },
      get content() {
        content ??= others().content ?? [{ type: 'text', text }]
        return content
      },
    }
    results.add(result)
    return toJson(result, () => result.json ?? text)
  }

  const call = (name: unknown, args: unknown = {}): Promise<object> =>
    new Promise((resolve, reject) => {
      if (typeof name !== 'string')
        throw new TypeError('call takes a name and arguments: call("server__tool", {...})')
      // Made here, so that its stack has the script's line.
      const failure = new Error()
      const id = ++lastId
      host.call(id, name, stringify(args ?? {}), failure.stack ?? '')
      waiting.set(id, (message, text = '', rest) =>
        message === undefined ? resolve(resultOf(text, rest)) : reject(Object.assign(failure, { message })),
      )
    })

  const saved = (id: unknown): object | undefined => {
    let result: object | undefined
    waiting.set(0, (_error, text = '', rest) => {
      result = resultOf(text, rest)
    })
    const error = host.saved(String(id))
    if (error !== undefined) throw new Error(error)
    return result
  }

  /** Nothing awaits what a callback of `forEach` or a timer returns, so its failure would be lost. */
  const floating = new Set<Promise<unknown>>()
  const watch = (value: unknown): void => {
    if (!(value instanceof Promise)) return
    const watched: Promise<unknown> = value.then(() => floating.delete(watched), fail)
    floating.add(watched)
  }
  for (const { prototype } of [Array, Map, Set]) {
    const { forEach } = prototype as unknown[]
    function watchEach(this: unknown[], act: (...values: unknown[]) => unknown, self: unknown): void {
      forEach.call(this, (...values) => watch(act.apply(self, values)))
    }
    Object.defineProperty(prototype, 'forEach', { value: watchEach })
  }

  const setTimeout = (act: (...values: unknown[]) => unknown, ms: unknown, ...values: unknown[]): number => {
    host.setTimer(++lastId, Number(ms) || 0)
    waiting.set(lastId, () => watch(act(...values)))
    return lastId
  }

  /** A string ends at a NUL when it crosses. */
  const visible = (text?: string): string | undefined => text?.replaceAll('\0', '\\u0000')
  const log = (...values: unknown[]): void =>
    host.log(values.map((value) => String(visible(inWords(value)))).join(' '))
  const console = { log, info: log, warn: log, error: log, debug: log }
  Object.assign(globalThis, {
    call,
    saved,
    console,
    setTimeout,
    clearTimeout: (id: number) => void (waiting.delete(id) && host.clearTimer(id)),
  })

  const fail = (error: unknown): void => {
    const isError = error instanceof Error
    const name = isError && error.name !== 'Error' ? `${error.name}: ` : ''
    host.end(undefined, name + (isError ? error.message : inWords(error)), isError ? error.stack : '')
  }
  return {
    run: (body) =>
      void body()
        .then(async (value) => {
          for (const promise of floating) await promise
          host.end(visible(inWords(value)))
        })
        .catch(fail),
    take(id, error, text, rest) {
      const settle = waiting.get(id)
      waiting.delete(id)
      settle?.(error, text, rest)
    },
  }
}
