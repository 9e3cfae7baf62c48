import { qualifiedName } from '../../catalog/names.ts'
import { signature } from '../../catalog/signature.ts'
import { messageOf } from '../../support/errors.ts'
import { type JsonObject, mapKeys, mapStrings } from '../../support/json.ts'
import { Refusal, SessionExpired } from '../../upstream/failures.ts'
import type { Session } from '../../upstream/session/session.ts'
import { heldBack, resetNotice, type Verdict } from '../../upstream/state-ledger.ts'
import type { Visit } from '../../upstream/visit.ts'
import { type Tool, type ToolResult, textOf } from '../../wire/mcp.ts'
import { type Answer, type Caller, failure, notice, type RunCall, type Spell } from '../answer.ts'
import type { Backend } from '../backend.ts'
import type { Context } from '../context.ts'
import type { DiscoveryOptions } from '../discovery.ts'
import { type Found, lookUp } from '../lookup.ts'
import type { CallRequest } from '../request.ts'
import { useServer } from '../use-server.ts'

const ABOUT_ARGUMENTS =
  /-32602|argument|param|validat|schema|required|missing|expected|invalid[ _](?:input|type|enum)/i
/** Fields of an error result that hold no prose, and that masking could only break. */
const OPAQUE_FIELDS = new Set(['type', 'data', 'blob', 'mimeType'])

type Send = (session: Session, args: JsonObject, visit: Visit) => Promise<ToolResult>

/** A tool, or something else that is run as one, so that it meets the same rules. */
export interface Target extends Found {
  args: JsonObject
  /** How to ask for what is not a tool. */
  send?: Send
}

export function call(context: Context, request: CallRequest, caller: Caller): Promise<Answer> {
  return findAndRun(context, caller, async (options) => ({
    ...(await lookUp(context, request, options)),
    args: request.args,
  }))
}

export async function findAndRun(
  context: Context,
  caller: Caller,
  find: (options: DiscoveryOptions) => Promise<Target>,
): Promise<Answer> {
  // A server that was started to learn the name stays up for the call, instead of starting twice.
  let holds: (() => void)[] | undefined = []
  const onListed = (backend: Backend): void => void holds?.push(backend.upstream.hold())
  try {
    const { roster } = context
    const [lookup] = await Promise.allSettled([find({ signal: caller.signal, onListed })])
    // The config was edited meanwhile, and nothing has run yet.
    if (context.roster !== roster) return findAndRun(context, caller, find)
    if (lookup.status === 'rejected') throw lookup.reason
    const found = lookup.value
    const run: RunCall = (args, signal) =>
      found.backend.track(runCall(context, found, args, { ...caller, signal }))
    const resolved = { server: found.backend.name, tool: found.tool, args: found.args }
    return { result: await (caller.authorize?.(resolved, run) ?? run(found.args, caller.signal)) }
  } finally {
    for (const release of holds) release()
    holds = undefined
  }
}

async function runCall(
  context: Context,
  found: Target,
  args: JsonObject,
  caller: Caller,
): Promise<ToolResult> {
  const { backend, tool } = found
  const { ledger, spell } = context
  const judge = (as: Tool): Verdict =>
    backend.config.stateless ? 'run' : ledger.judge(backend.name, caller.identity, as, args)
  const verdict = judge(tool)
  if (verdict === 'hold back') return failure(heldBack(backend.name))
  const notices = new Set(verdict === 'run with notice' ? [resetNotice(backend.name)] : [])
  let hadState = false
  const result = await useServer(context, backend, caller, {
    send: (run, visit) => {
      const send = found.send ?? sendToTool(found, spell)
      hadState = ledger.noteUse(backend.name, caller.identity, run.life)
      return send(run.session, args, visit)
    },
    onExpired: () => {
      if (!hadState) return ledger.acknowledge(backend.name, caller.identity)
      // The protocol has a client repeat a refused call, so only a tool that calls itself destructive is held.
      const isUnmarked = tool.annotations?.destructiveHint === undefined && !tool.annotations?.readOnlyHint
      const again = judge(isUnmarked ? { ...tool, annotations: { destructiveHint: false } } : tool)
      if (again === 'hold back') throw new Error(heldBack(backend.name))
      if (isUnmarked) ledger.acknowledge(backend.name, caller.identity)
      if (!backend.config.stateless) notices.add(resetNotice(backend.name))
    },
    onNotice: (text) => notices.add(text),
  })
    .then((answer) => (answer.isError === true ? teach(answer, found, args, spell) : answer))
    .catch((error: unknown) =>
      caller.signal?.aborted ? failure('The call was cancelled.') : explain(error, found, args, spell),
    )
  backend.noteLinks(result.content)
  return notices.size > 0 ? { ...result, content: [...result.content, ...[...notices].map(notice)] } : result
}

/** Looks the tool up again, as the server has just been listed. */
function sendToTool({ backend, tool: { name } }: Found, spell: Spell): Send {
  const tool = backend.catalog?.byName.get(name)
  if (tool) return (session, args, visit) => session.call(tool, args, backend.config.toolCallTimeoutMs, visit)
  const search = spell({ search: '', server: backend.name })
  throw new Error(
    `Server "${backend.name}" no longer has this tool, so nothing ran. ${search} lists its tools.`,
  )
}

function explain(error: unknown, found: Target, args: JsonObject, spell: Spell): ToolResult {
  const { name } = found.backend
  if (error instanceof Refusal) {
    return teach(
      failure(`Server "${name}" answered with error ${error.code}: ${error.message}`),
      found,
      args,
      spell,
    )
  }
  if (error instanceof SessionExpired)
    return failure(`Server "${name}" did not run the call: ${error.message}.`)
  return failure(messageOf(error))
}

/** Hides secrets in a server's failure, and adds the signature when the arguments may be the cause. */
function teach(
  result: ToolResult,
  { backend, tool, send }: Target,
  args: JsonObject,
  spell: Spell,
): ToolResult {
  const { secrets } = backend
  const inValues = mapStrings(result, (text, key) =>
    OPAQUE_FIELDS.has(key) ? secrets.maskCertain(text) : secrets.mask(text),
  )
  const masked = {
    ...inValues,
    structuredContent: mapKeys(inValues.structuredContent, (key) => secrets.mask(key)),
  }
  if (send) return masked
  const { required } = tool.inputSchema
  const lacksOne = Array.isArray(required) && required.some((name) => !Object.hasOwn(args, name))
  if (!lacksOne && !ABOUT_ARGUMENTS.test(textOf(masked.content))) return masked
  const name = qualifiedName(backend.name, tool.name)
  const usage = `Signature: ${name}${signature(tool)}. ${spell({ describe: name })} gives the full schema.`
  return { ...masked, content: [...masked.content, notice(usage)] }
}
