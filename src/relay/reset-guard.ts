import { asText } from '../support/json.ts'
import { heldBack, resetNotice, type StateLedger } from '../upstream/state-ledger.ts'
import type { Send } from '../wire/conversation.ts'
import { type Envelope, fieldAt, type Id, readEnvelopes, withField } from '../wire/envelope.ts'
import { INTERNAL_ERROR } from '../wire/error-codes.ts'
import { type Tool, textBlock } from '../wire/mcp.ts'
import { META } from '../wire/modern.ts'
import { fieldsOf, itemsOf, joinFields } from '../wire/spans.ts'
import { answerLine, errorOutcome, type Outcome, outcomeOf } from './outcome.ts'
import type { Relay, Relayed } from './relay.ts'

export interface GuardedServer {
  name: string
  ledger: StateLedger
  isStateless(): boolean
  /** Whether this client gives its model a result's structure and none of its text. */
  hidesText(clientInfo: unknown): boolean
}

/** Tells a client that a process which it used was put to rest, by the gateway's rule. It takes no batches. */
export function withResetGuard(open: (send: Send) => Relayed, server: GuardedServer, send: Send): Relayed {
  const { name, ledger } = server
  let client: unknown
  let owedNotice: Id | undefined
  const inner = open((line) => {
    const [answer] = owedNotice === undefined ? [] : readEnvelopes(line).envelopes
    if (!answer || answer.method || answer.id !== owedNotice) return send(line)
    owedNotice = undefined
    send(withText(answer, resetNotice(name)))
  })
  const { relay } = inner

  /** Why the call must not run, if so. */
  const judge = (call: Envelope): string | undefined => {
    const tool = toolOf(call, relay)
    const verdict = ledger.judge(name, inner, tool, [asText(fieldAt(call, ['params', 'arguments']))])
    if (verdict !== 'run with notice') return verdict === 'hold back' ? heldBack(name) : undefined
    // The structure that a schema promises cannot be left out, and would be shown in place of the notice.
    if (tool.outputSchema && server.hidesText(fieldAt(call, ['params', '_meta', META.client]) ?? client))
      return `${resetNotice(name)} This call was not run, and the same call will now run.`
    owedNotice = call.id
    return undefined
  }

  return {
    relay,
    rest: () => inner.rest(),
    close: () => inner.close(),
    receive(line) {
      const [request] = readEnvelopes(line).envelopes
      if (request?.method === 'initialize') client = fieldAt(request, ['params', 'clientInfo'])
      if (request?.method === 'tools/call' && request.id !== undefined && !server.isStateless()) {
        const objection = ledger.mayIntervene(name, inner) && judge(request)
        if (objection) return send(answerLine(request.id, refusal(request, objection)))
        ledger.noteUse(name, inner, relay.life)
      }
      inner.receive(line)
    },
  }
}

/** One that is not listed has no annotations, and so may be destructive. */
function toolOf(call: Envelope, relay: Relay): Tool {
  const name = asText(fieldAt(call, ['params', 'name']))
  const { tools } = JSON.parse(relay.known('tools/list')?.result ?? '{}')
  return [tools].flat().find((tool) => tool?.name === name) ?? { name, inputSchema: {} }
}

function refusal(call: Envelope, text: string): Outcome {
  // A call that asks for a task may be answered only with one.
  if (fieldAt(call, ['params', 'task'])) return errorOutcome(INTERNAL_ERROR, text)
  const resultType = fieldAt(call, ['params', '_meta', META.version]) ? 'complete' : undefined
  return { result: JSON.stringify({ content: [textBlock(text)], isError: true, resultType }) }
}

function withText(answer: Envelope, text: string): Buffer {
  const { result } = outcomeOf(answer)
  if (result === undefined) {
    const path = ['error', 'message']
    const message = fieldAt(answer, path)
    return typeof message === 'string' ? withField(answer.bytes, path, `${message} ${text}`) : answer.bytes
  }
  const fields = fieldsOf(result)
  const content = fields.get('content')
  if (!content?.startsWith('[')) return answer.bytes
  fields.set('content', `[${[...itemsOf(content), JSON.stringify(textBlock(text))]}]`)
  return answerLine(answer.id as Id, { result: joinFields(fields) })
}
