import type { Listing } from '../catalog/listing.ts'
import {
  type Envelope,
  envelopeOf,
  fieldAt,
  paramsOf,
  readEnvelopes,
  withField,
} from '../protocol/envelope.ts'
import { INTERNAL_ERROR } from '../protocol/error-codes.ts'
import { NoAnswer, SessionExpired } from '../protocol/failures.ts'
import { LISTS } from '../protocol/lists.ts'
import { type Tool, textBlock } from '../protocol/mcp.ts'
import { LISTEN, META } from '../protocol/modern.ts'
import { underId } from '../protocol/multiplex.ts'
import { errorOutcome, type Outcome, outcomeOf } from '../protocol/outcome.ts'
import type { Exchange } from '../protocol/peer.ts'
import { inWords } from '../protocol/repair-items.ts'
import { fieldsOf, itemsOf, joinFields } from '../protocol/spans.ts'
import { asText, isObject, isTooDeep, type JsonObject } from '../support/json.ts'
import { type Call, call, type Notes } from '../upstream/call.ts'
import type { Use } from '../upstream/idle.ts'
import { heldBack, resetNotice } from '../upstream/lost-state.ts'
import type { Run } from '../upstream/run.ts'
import type { Upstream } from '../upstream/upstream.ts'
import { filteredAs, isHiddenUpdate, refusalOf, withoutHidden } from './filter.ts'
import type { OpenRequest } from './open-request.ts'
import type { ProxyOptions } from './proxy.ts'

/** Requests that are taken to leave no state behind. Any other may, as a tool call does. */
const READING = /^(?:prompts\/|resources\/|completion\/|tools\/list$|subscriptions\/listen$)/

/** Passes a client's requests on to the server, and the answers back, as the bytes that they are. */
export class Forwarder {
  /** From a legacy client's `initialize`. */
  clientInfo?: unknown

  constructor(
    private readonly upstream: Upstream,
    private readonly options: ProxyOptions,
  ) {}

  /** Real work, which only the server can do. */
  async pass(request: OpenRequest, listing?: Listing): Promise<void> {
    const { message } = request
    const { upstream } = this
    const { state, hidesText } = this.options
    const tool = (): Tool => toolOf(message, listing)
    const args = (): unknown => fieldAt(message, ['params', 'arguments'])
    const described: Call = {
      name: () => filteredAs(message),
      caller: message.method === 'tools/call' && state ? { state, tool, args } : undefined,
    }
    const { refusal } = await call(upstream, described, async (notes, onSent, isLastTry) => {
      if (request.isOver) return
      // The structure that a schema promises cannot be left out, and would be shown in place of the notice.
      if (
        notes.reset &&
        tool().outputSchema &&
        hidesText(fieldAt(message, ['params', '_meta', META.client]) ?? this.clientInfo)
      ) {
        const text = `${resetNotice(upstream.config.name)} This call was not run, and the same call will now run.`
        return request.answer(failure(message, text))
      }
      const run = upstream.wake()
      if (listing?.era === 'modern') run.queue.add(() => run.lister.survey(listing))
      onSent(run)
      const lost = await this.#exchange(request, run, notes, isLastTry)
      if (lost) throw lost
    })
    if (refusal?.reason === 'excluded') request.answer(refusalOf(message))
    else if (refusal) request.answer(failure(message, heldBack(upstream.config.name)))
  }

  /** Sends a request that is only about the connection, and gives its answer. */
  relay(request: OpenRequest, run: Run): Promise<Outcome> {
    return new Promise((resolve) =>
      this.send(request, run, 'listing', (answer) => resolve(outcomeOf(answer))),
    )
  }

  /** A server of the client's own gets the client's ids. */
  send(request: OpenRequest, run: Run, use: Use, settle: Exchange['settle']): void {
    const { id, message } = request
    const isListen = message.method === LISTEN
    const keepsId = this.upstream.policy.isTransparent && !run.peer.isOurs(id)
    const notify = (bytes: Buffer): void => this.#notify(bytes)
    const exchange: Exchange = keepsId
      ? {
          id,
          method: message.method as string,
          bytes: message.bytes,
          settle,
          onCancelled: isListen ? settle : undefined,
        }
      : underId(run.peer.newId(), message, notify, settle)
    exchange.isHarmless = use === 'listing'
    request.run = run
    const cancel = run.send(exchange, { use, isCall: use === 'proxied call', isLasting: isListen })
    request.onCancel = (notification) => cancel(keepsId ? notification : undefined)
  }

  /** Takes a notification on its way to the client. */
  see(notification: Envelope): void {
    const { run } = this.upstream
    if (run && notification.method?.startsWith('notifications/tasks'))
      run.work.noteTaskStatus(paramsOf(notification))
  }

  #notify(line: Buffer): void {
    const [notification] = readEnvelopes(line).envelopes
    if (!notification || isHiddenUpdate(notification, this.upstream.config)) return
    this.options.send(line)
    this.see(notification)
  }

  /** The answer is passed on at once, so that it keeps its place among the server's messages. Gives any failure. */
  #exchange(
    request: OpenRequest,
    run: Run,
    { reset }: Notes,
    isLastTry: boolean,
  ): Promise<NoAnswer | undefined> {
    const { message } = request
    const { config, recovery } = this.upstream
    const list = LISTS.find(({ method }) => method === message.method)
    return new Promise((resolve) => {
      this.send(
        request,
        run,
        READING.test(message.method as string) ? 'proxied read' : 'proxied call',
        (answer) => {
          if (answer instanceof NoAnswer) {
            if (isLastTry || !(answer instanceof SessionExpired)) request.answer(outcomeOf(answer))
            return resolve(answer)
          }
          if (list) request.answer(withoutHidden(outcomeOf(answer), list, config))
          else {
            const fitting = message.method === 'tools/call' ? withLegacyStructure(answer) : answer
            request.answer(reset ? withText(fitting, resetNotice(config.name)) : fitting.bytes)
          }
          run.work.noteAnswer(message, answer)
          recovery.answered()
          resolve(undefined)
        },
      )
    })
  }
}

/** One that is not listed has no annotations, and so may be destructive. */
function toolOf(request: Envelope, listing?: Listing): Tool {
  const name = asText(fieldAt(request, ['params', 'name']))
  const { tools } = JSON.parse(listing?.current['tools/list']?.result ?? '{}')
  return [tools].flat().find((tool) => tool?.name === name) ?? { name, inputSchema: {} }
}

function failure(request: Envelope, text: string): Outcome {
  // A call that asks for a task may be answered only with one.
  if (fieldAt(request, ['params', 'task'])) return errorOutcome(INTERNAL_ERROR, text)
  const resultType = fieldAt(request, ['params', '_meta', META.version]) ? 'complete' : undefined
  return { result: JSON.stringify({ content: [textBlock(text)], isError: true, resultType }) }
}

/** A legacy client refuses a result whose structure is no object, so that becomes text. */
function withLegacyStructure(answer: Envelope): Envelope {
  const { structuredContent, content, resultType, ...rest } = isObject(answer.body.result)
    ? answer.body.result
    : ({} as JsonObject)
  const fits = structuredContent === undefined || isObject(structuredContent) || resultType !== undefined
  if (fits || !Array.isArray(content) || isTooDeep(answer.body)) return answer
  return envelopeOf({
    ...answer.body,
    result: { ...rest, content: [...content, textBlock(inWords(structuredContent))] },
  })
}

function withText(answer: Envelope, text: string): Outcome | Buffer {
  const { result } = outcomeOf(answer)
  if (result === undefined) {
    const path = ['error', 'message']
    const message = fieldAt(answer, path)
    return typeof message === 'string' ? withField(answer.bytes, path, `${message} ${text}`) : answer.bytes
  }
  const fields = fieldsOf(result)
  const content = fields.get('content')
  if (!content?.startsWith('[')) return answer.bytes
  return {
    result: joinFields(fields.set('content', `[${[...itemsOf(content), JSON.stringify(textBlock(text))]}]`)),
  }
}
