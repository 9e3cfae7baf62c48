import { isDeepStrictEqual } from 'node:util'
import { HEADER_MISMATCH } from '../protocol/error-codes.ts'
import { NoAnswer, RpcError } from '../protocol/failures.ts'
import { paramHeaders } from '../protocol/header-annotations.ts'
import { TOOLS } from '../protocol/lists.ts'
import type { ToolResult } from '../protocol/mcp.ts'
import { messageOf } from '../support/errors.ts'
import type { JsonObject } from '../support/json.ts'
import { formatDuration } from '../support/text.ts'
import { finishesWithin, MAX_TIMER_MS, timerMs } from '../support/time.ts'
import { type Call, type CallResult, call, type Notes } from '../upstream/call.ts'
import type { CallOptions } from '../upstream/callers/caller.ts'
import { sendRequest } from '../upstream/callers/request.ts'
import type { Run } from '../upstream/run.ts'
import type { Backend } from './backend.ts'
import type { Context } from './context.ts'

/** A short `toolCallTimeoutMs` is about calls, and should not fail an ordinary start. */
const MIN_WAIT_MS = 5000
/** How long a new process gets to add a tool that an earlier one had. */
const LATE_TOOL_MS = 3000

/** A running server, for one caller. */
export interface Connection {
  run: Run
  request(method: string, params: JsonObject): Promise<JsonObject>
}

export interface Use<Result> extends Call {
  send(connection: Connection): Promise<Result>
  onNotes?(notes: Notes): void
  onNotice?(notice: string): void
}

/** Wakes a server and sends it one request, which runs at most once. Its questions go to the caller meanwhile. */
export async function useServer<Result>(
  context: Context,
  backend: Backend,
  caller: CallOptions,
  use: Use<Result>,
): Promise<CallResult<Result>> {
  const { upstream, router } = backend
  let latest: Run | undefined
  try {
    return await call(upstream, use, async (notes, onSent) => {
      use.onNotes?.(notes)
      const inFlight = router.enter(caller, use.onNotice)
      let release: (() => void) | undefined
      try {
        const run = await wakeForUse(context, backend, caller.signal)
        release = run.idle.hold()
        latest = run
        const request: Connection['request'] = (method, params) => {
          onSent(run)
          caller.onSent?.()
          return sendRequest(run, router, inFlight, {
            method,
            params,
            timeoutMs: backend.config.toolCallTimeoutMs,
          })
        }
        const result = await use.send({ run, request })
        upstream.recovery.answered()
        return result
      } finally {
        router.leave(inFlight)
        release?.()
      }
    })
  } catch (error) {
    if (!(latest && error instanceof NoAnswer)) throw error
    const fate = error.mayHaveRun ? 'The call may have run, and was not repeated.' : 'The call did not run.'
    const cause = latest.secrets.mask(error.message)
    throw new Error(`Server "${backend.name}" gave no result: ${cause}. ${fate}${latest.lastOutput()}`)
  }
}

/** Waits for a server to be ready for use. A caller that gives up leaves the start running for the next one. */
export async function wakeForUse(
  { formatCall, host }: Context,
  backend: Backend,
  signal?: AbortSignal,
): Promise<Run> {
  const { name, upstream, config } = backend
  const waking = backend.wake('gateway')
  if (upstream.state === 'running' && !backend.isShared) return waking
  const startedAt = performance.now()
  const { run } = upstream
  // At equal timeouts the start's own error should win, as it has the server's last output.
  const waitMs = Math.max(MIN_WAIT_MS, timerMs(config.toolCallTimeoutMs)) + 500
  const isReady = waking.then(() => true)
  const waiting = Promise.race([isReady, ...(run && !host.waitsForStarts ? [run.awaitsPerson()] : [])])
  const isOver = await finishesWithin(waiting, host.waitsForStarts ? MAX_TIMER_MS : waitMs, signal).catch(
    (error: unknown) => {
      signal?.throwIfAborted()
      throw new Error(
        `Server "${name}" ${messageOf(error)}\nNothing ran. ${formatCall({ connect: name })} tries again now.`,
      )
    },
  )
  if (isOver && (await waiting)) return waking
  const advice = isOver
    ? 'It seems to wait for the user: show them its output, and then try again.'
    : 'Try again shortly.'
  throw new Error(
    `Server "${name}" is still starting after ${formatDuration(performance.now() - startedAt)}. Nothing ran. ${advice}${run?.lastOutput() ?? ''}`,
  )
}

/** Calls a tool, once the running server is seen to have it. Undefined if it does not. */
export async function callTool(
  backend: Backend,
  { run, request }: Connection,
  name: string,
  args: JsonObject,
): Promise<ToolResult | undefined> {
  if (!backend.catalog?.byName.has(name) && !(await isAdded(backend, run, name))) return undefined
  const send = async (): Promise<ToolResult> => {
    const result = await request('tools/call', { name, arguments: args })
    // A task that nobody asked for has no content.
    return { content: [], ...result }
  }
  const schemaOf = (): unknown => backend.catalog?.byName.get(name)?.inputSchema
  const schema = schemaOf()
  return send().catch(async (error: unknown) => {
    const { listing } = run.lister
    if (!(listing && error instanceof RpcError && error.code === HEADER_MISMATCH)) throw error
    await finishesWithin(run.lister.read(listing, TOOLS), timerMs(backend.config.toolCallTimeoutMs))
    // Only a change in what the tool asks for shows that the call was refused unread.
    return isDeepStrictEqual(paramHeaders(schemaOf(), args), paramHeaders(schema, args))
      ? Promise.reject(error)
      : send()
  })
}

/** Some servers add tools a while after their handshake. */
async function isAdded(backend: Backend, run: Run, name: string): Promise<boolean> {
  if (!run.lister.listing?.announcesChanges('tools')) return false
  const { listeners } = backend.upstream
  const listener: { onUpdate?(): void } = {}
  const added = new Promise<void>((resolve) => {
    listener.onUpdate = () => backend.catalog?.byName.has(name) && resolve()
  })
  listeners.add(listener)
  return finishesWithin(added, (run.readyAt ?? 0) + LATE_TOOL_MS - performance.now()).finally(() =>
    listeners.delete(listener),
  )
}
