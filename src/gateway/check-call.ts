// A server drops an argument that it does not know, and then answers another question than was asked. Only we hold
// the schema, so only we can say so.
import { qualifiedName } from '../catalog/names.ts'
import { type Checked, checkArguments } from '../catalog/schema/arguments.ts'
import { signature } from '../catalog/signature.ts'
import type { Tool } from '../protocol/mcp.ts'
import type { JsonObject } from '../support/json.ts'
import { quote } from '../support/text.ts'
import { mayBeDestructive } from '../upstream/lost-state.ts'
import type { Caller } from './answer.ts'
import type { Context } from './context.ts'
import type { Found } from './lookup.ts'

export interface CheckedCall {
  tool: Tool
  args: JsonObject
  /** A line for the result. */
  warning?: string
}

const MAX_NAMED = 5

/** Throws a refusal. An old catalog must not block or change a valid call, so any doubt is put to the running server. */
export async function checkCall(
  context: Context,
  found: Found,
  args: JsonObject,
  caller: Caller,
): Promise<CheckedCall> {
  const { backend, tool } = found
  const checked = checkArguments(tool, args)
  if (checked.args === args && checked.undeclared.length === 0) return { tool, args }
  const isAwake = await backend.wake('listing').then(Boolean, () => false)
  // The call will say why the server does not start.
  if (!isAwake) return { tool, args }
  return judge(context, { backend, tool: backend.catalog?.byName.get(tool.name) ?? tool }, args, caller)
}

/** Like `checkCall`, for the tool as the running server lists it. */
export function judge(
  { ledger, formatCall }: Context,
  { backend, tool }: Found,
  given: JsonObject,
  caller: Caller,
): CheckedCall {
  const checked = checkArguments(tool, given)
  const { args, undeclared, forbidsUndeclared } = checked
  const state = ledger.of(backend.name, caller.identity)
  const keys = undeclared.map(({ name }) => JSON.stringify([tool.name, name]))
  const isMeant =
    !forbidsUndeclared && (caller.allowsUndeclared || keys.every((key) => state.undeclared.meant.has(key)))
  if (undeclared.length === 0 || isMeant) return { tool, args }
  const name = qualifiedName(backend.name, tool.name)
  const fault = `${name} does not declare ${namesOf(checked)}`
  const usage = `Signature: ${name}${signature(tool)}`
  if (forbidsUndeclared) throw new Error(`${fault}, so nothing ran. ${usage}`)
  if (!mayBeDestructive(tool))
    return { tool, args, warning: `[${fault}, which it may have ignored. ${usage}]` }
  if (!state.isRepeat(state.undeclared, tool.name, args, state.arrive(caller.batch)))
    throw new Error(
      `${fault}, so nothing ran. ${usage}. To send it all the same, ${formatCall({ allowUndeclared: true })}.`,
    )
  for (const key of keys) state.undeclared.meant.add(key)
  return { tool, args }
}

function namesOf({ undeclared }: Checked): string {
  const named = undeclared
    .slice(0, MAX_NAMED)
    .map(({ name, meant }) => quote(name) + (meant ? ` (did you mean ${quote(meant)}?)` : ''))
  return (
    named.join(', ') + (undeclared.length > MAX_NAMED ? ` and ${undeclared.length - MAX_NAMED} more` : '')
  )
}
