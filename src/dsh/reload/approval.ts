import type { Root } from '../compat/cordis.ts'
import type { Execution } from '../compat/host.ts'
import { ROW_ID, TOOL_NAME } from './definition.ts'

const REFUSALS: Record<string, string> = {
  rejected: 'it was rejected',
  cancelled: 'the request was cancelled',
}

/** Asks the user, unless the agent can run any code anyway. Throws unless the answer is yes. */
export async function requireApproval(root: Root, execution: Execution, reason: string): Promise<void> {
  const { agent, callId, signal } = execution
  if (root.get('sandboxPolicy')?.resolve({ session: agent?.session }).mode === 'danger-full-access') return
  const outcome =
    agent && (await root.get('approval')?.request({ agent, toolName: TOOL_NAME, callId, reason, signal }))
  if (outcome === 'allowed-once') return
  throw new Error(
    `reloading a plugin runs its code outside the sandbox, so it needs approval, and ${REFUSALS[outcome ?? ''] ?? 'there is nobody to ask'}. ` +
      `Nothing was reloaded. The user can allow it for good with "approval: false" in the config of row ${ROW_ID}.`,
  )
}
