import { qualifiedName } from '../../catalog/names.ts'
import { signature } from '../../catalog/signature.ts'
import { messageOf } from '../../support/errors.ts'
import { type JsonObject, mapStrings } from '../../support/json.ts'
import { NoAnswer, Refusal, SessionExpired } from '../../upstream/failures.ts'
import { type ToolResult, textBlock, textOf } from '../../wire/mcp.ts'
import { type Answer, type Caller, failure, type RunCall, type Spell } from '../answer.ts'
import type { Backend } from '../backend.ts'
import type { Context } from '../context.ts'
import { type Found, lookUp } from '../lookup.ts'
import type { CallRequest } from '../request.ts'
import { wakeForUse } from '../wake.ts'

const ABOUT_ARGUMENTS =
  /-32602|argument|param|validat|schema|required|missing|expected|invalid[ _](?:input|type|enum)/i
/** Fields of an error result that hold no prose, and that masking could only break. */
const OPAQUE_FIELDS = new Set(['type', 'data', 'blob', 'mimeType'])

export async function call(context: Context, request: CallRequest, caller: Caller): Promise<Answer> {
  // A server that was started to learn the name stays up for the call, instead of starting twice.
  let holds: (() => void)[] | undefined = []
  const onListed = (backend: Backend): void => void holds?.push(backend.upstream.hold())
  try {
    const { roster } = context
    const [lookup] = await Promise.allSettled([lookUp(context, request, { signal: caller.signal, onListed })])
    // The config was edited meanwhile, and nothing has run yet.
    if (context.roster !== roster) return call(context, request, caller)
    if (lookup.status === 'rejected') throw lookup.reason
    const found = lookup.value
    const run: RunCall = (args, signal) =>
      found.backend.track(runCall(context, found, args, { ...caller, signal }))
    const resolved = { server: found.backend.name, tool: found.tool, args: request.args }
    return { result: await (caller.authorize?.(resolved, run) ?? run(request.args, caller.signal)) }
  } finally {
    for (const release of holds) release()
    holds = undefined
  }
}

async function runCall(
  context: Context,
  found: Found,
  args: JsonObject,
  caller: Caller,
): Promise<ToolResult> {
  const { backend, tool } = found
  const release = backend.upstream.hold()
  const verdict = backend.config.stateless ? 'run' : context.ledger.judge(backend.name, caller.identity, tool)
  let wasReset = verdict === 'run with notice'
  try {
    if (verdict === 'hold back') return failure(heldBack(backend.name))
    const result = await attempt(context, found, args, caller)
      .catch((error: unknown) => {
        if (!(error instanceof SessionExpired)) throw error
        // The one case in which the server provably ran nothing.
        wasReset = !backend.config.stateless
        return attempt(context, found, args, caller)
      })
      .then((answer) => (answer.isError === true ? teach(answer, found, args, context.spell) : answer))
      .catch((error: unknown) =>
        caller.signal?.aborted
          ? failure('The call was cancelled.')
          : explain(error, found, args, context.spell),
      )
    return wasReset
      ? { ...result, content: [...result.content, textBlock(resetNotice(backend.name))] }
      : result
  } finally {
    release()
  }
}

async function attempt(
  { ledger, spell }: Context,
  found: Found,
  args: JsonObject,
  caller: Caller,
): Promise<ToolResult> {
  const { backend } = found
  const run = await wakeForUse(backend, spell, caller.signal)
  const tool = backend.catalog?.byName.get(found.tool.name)
  if (!tool) {
    const search = spell({ search: '', server: backend.name })
    throw new Error(
      `Server "${backend.name}" no longer has this tool, so nothing ran. ${search} lists its tools.`,
    )
  }
  ledger.noteUse(backend.name, caller.identity, run.life)
  try {
    const result = await run.session.call(tool, args, backend.config.toolCallTimeoutMs, caller)
    backend.upstream.recovery.answered()
    return result
  } catch (error) {
    if (error instanceof SessionExpired) {
      backend.upstream.discard(run)
      ledger.acknowledge(backend.name, caller.identity)
    }
    if (!(error instanceof NoAnswer)) throw error
    const fate = error.mayHaveRun ? 'The call may have run, and was not repeated.' : 'The call did not run.'
    const cause = backend.secrets.mask(error.message)
    throw new Error(`Server "${backend.name}" gave no result: ${cause}. ${fate}${run.link.lastOutput()}`)
  }
}

function explain(error: unknown, found: Found, args: JsonObject, spell: Spell): ToolResult {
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
function teach(result: ToolResult, { backend, tool }: Found, args: JsonObject, spell: Spell): ToolResult {
  const masked = mapStrings(result, (text, key) =>
    OPAQUE_FIELDS.has(key) ? backend.secrets.maskCertain(text) : backend.secrets.mask(text),
  )
  const { required } = tool.inputSchema
  const lacksOne = Array.isArray(required) && required.some((name) => !Object.hasOwn(args, name))
  if (!lacksOne && !ABOUT_ARGUMENTS.test(textOf(masked.content))) return masked
  const name = qualifiedName(backend.name, tool.name)
  const usage = `Signature: ${name}${signature(tool)}. ${spell({ describe: name })} gives the full schema.`
  return { ...masked, content: [...masked.content, textBlock(usage)] }
}

function resetNotice(server: string): string {
  return `[Server "${server}" was restarted since you last used it, so any state that it held was reset.]`
}

function heldBack(server: string): string {
  return (
    `Not run: server "${server}" has stopped since you last used it, so its state was reset ` +
    '(connections, open pages, selections), and this tool may be destructive. ' +
    'Restore any state that the call relies on. The same call will now run.'
  )
}
