import { isDeepStrictEqual } from 'node:util'
import { qualifiedName } from '../../catalog/names.ts'
import { signature } from '../../catalog/signature.ts'
import { RpcError } from '../../protocol/failures.ts'
import { type Tool, type ToolResult, textOf } from '../../protocol/mcp.ts'
import { messageOf } from '../../support/errors.ts'
import { type JsonObject, mapKeys, mapStrings } from '../../support/json.ts'
import { heldBack, mayBeDestructive, resetNotice } from '../../upstream/lost-state.ts'
import {
  type Answer,
  type Caller,
  type FormatCall,
  failure,
  hold,
  isHeld,
  notice,
  type RunCall,
} from '../answer.ts'
import type { Backend } from '../backend.ts'
import type { LoadOptions } from '../catalog-loader.ts'
import { checkCall, judge } from '../check-call.ts'
import type { Context } from '../context.ts'
import { type Found, lookUp } from '../lookup.ts'
import { excluded } from '../pseudo-tools.ts'
import type { CallRequest } from '../request.ts'
import { type Connection, callTool, useServer } from '../use-server.ts'

const ABOUT_ARGUMENTS =
  /-32602|argument|param|validat|schema|required|missing|expected|invalid[ _](?:input|type|enum)/i
/** Fields of an error result that hold no prose, and that masking could only break. */
const OPAQUE_FIELDS = new Set(['type', 'data', 'blob', 'mimeType'])

/** A tool, or something else that is run as one, so that it meets the same rules. */
export interface Target extends Found {
  args: JsonObject
  /** How to ask for what is not a tool. */
  send?(connection: Connection, args: JsonObject): Promise<ToolResult>
  afterReset?: string
  warning?: string
}

export function call(
  context: Context,
  request: Omit<CallRequest, 'action'>,
  caller: Caller,
): Promise<Answer> {
  return findAndRun(context, caller, async (options) => {
    const found = await lookUp(context, request, options)
    if (request.grep !== undefined && Object.hasOwn(Object(found.tool.inputSchema.properties), 'grep'))
      throw new Error('This tool has a "grep" of its own, so nothing ran. Put it inside "args".')
    return {
      ...found,
      ...(await checkCall(context, found, request.args, caller)),
      afterReset: request.afterReset,
    }
  })
}

export async function findAndRun(
  context: Context,
  caller: Caller,
  find: (options: LoadOptions) => Promise<Target>,
): Promise<Answer> {
  // A server that was started to learn the name stays up for the call, instead of starting twice.
  let holds: (() => void)[] | undefined = []
  const onListed = ({ upstream: { run } }: Backend): void => void (run && holds?.push(run.idle.hold()))
  try {
    const { registry } = context
    const [lookup] = await Promise.allSettled([find({ signal: caller.signal, onListed })])
    // The config was edited meanwhile, and nothing has run yet.
    if (context.registry !== registry) return findAndRun(context, caller, find)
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
  const { backend, tool, afterReset } = found
  const { ledger, formatCall } = context
  const notices = new Set(found.warning ? [found.warning] : [])
  const state = ledger.of(backend.name, caller.identity)
  // A direct tool's input is the server's own, and has no place for a token.
  const tokenFor = (token: string): string | undefined => (caller.isDirect ? undefined : token)
  const result = await useServer(context, backend, caller, {
    name: () => tool.name,
    caller: { state, tool: () => tool, args: () => args, afterReset, batch: caller.batch },
    async send(connection) {
      if (found.send) return found.send(connection, args)
      const live = backend.catalog?.byName.get(tool.name) ?? tool
      if (caller.authorize && isRiskier(live, tool))
        throw new Error(
          'The running server no longer marks this tool as harmless, so nothing ran. Send the call again.',
        )
      const isOutdated = live !== tool && !isDeepStrictEqual(live.inputSchema, tool.inputSchema)
      const warning = isOutdated && judge(context, { backend, tool: live }, args, caller).warning
      if (warning) notices.add(warning)
      return (await callTool(backend, connection, tool.name, args)) ?? refuseGone(backend, formatCall)
    },
    onNotes: ({ reset }) => reset && notices.add(resetNotice(backend.name, tokenFor(reset))),
    onNotice: (text) => notices.add(text),
  })
    .then((outcome) => {
      if (!outcome.refusal)
        return outcome.answer.isError === true
          ? addUsageHint(outcome.answer, found, args, formatCall)
          : outcome.answer
      const { refusal } = outcome
      return refusal.reason === 'held'
        ? hold(heldBack(backend.name, tokenFor(refusal.token)))
        : failure(excluded(backend, tool.name))
    })
    .catch((error: unknown) =>
      caller.signal?.aborted ? failure('The call was cancelled.') : explain(error, found, args, formatCall),
    )
  if (isHeld(result)) return result
  backend.noteLinks(result.content)
  return notices.size > 0 ? { ...result, content: [...result.content, ...[...notices].map(notice)] } : result
}

/** The host has judged the call by the catalog, which may be old, or from another folder. */
function isRiskier(live: Tool, listed: Tool): boolean {
  const isReadOnly = ({ annotations }: Tool): boolean => annotations?.readOnlyHint === true
  return (isReadOnly(listed) && !isReadOnly(live)) || (!mayBeDestructive(listed) && mayBeDestructive(live))
}

function refuseGone({ name }: Backend, formatCall: FormatCall): never {
  throw new Error(
    `Server "${name}" no longer has this tool, so nothing ran. ${formatCall({ search: '', server: name })} lists its tools.`,
  )
}

function explain(error: unknown, found: Target, args: JsonObject, formatCall: FormatCall): ToolResult {
  const { name } = found.backend
  if (error instanceof RpcError) {
    return addUsageHint(
      failure(`Server "${name}" answered with error ${error.code}: ${error.message}`),
      found,
      args,
      formatCall,
    )
  }
  return failure(messageOf(error))
}

/** Hides secrets in a server's failure, and adds the signature when the arguments may be the cause. */
function addUsageHint(
  result: ToolResult,
  { backend, tool, send, warning }: Target,
  args: JsonObject,
  formatCall: FormatCall,
): ToolResult {
  const { secrets } = backend
  const inValues = mapStrings(result, (text, key) =>
    OPAQUE_FIELDS.has(key) ? secrets.maskCertain(text) : secrets.mask(text),
  )
  const masked = {
    ...inValues,
    structuredContent: mapKeys(inValues.structuredContent, (key) => secrets.mask(key)),
  }
  if (send || warning) return masked
  const { required } = tool.inputSchema
  const lacksOne = Array.isArray(required) && required.some((name) => !Object.hasOwn(args, name))
  if (!lacksOne && !ABOUT_ARGUMENTS.test(textOf(masked.content))) return masked
  const name = qualifiedName(backend.name, tool.name)
  const usage = `Signature: ${name}${signature(tool)}. ${formatCall({ describe: name })} gives the full schema.`
  return { ...masked, content: [...masked.content, notice(usage)] }
}
