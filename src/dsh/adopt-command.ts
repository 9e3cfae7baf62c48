import { messageOf } from '../support/errors.ts'
import type { DshContext } from './compat/host.ts'
import { ownCommand } from './compat/own-command.ts'
import { onceServed } from './optional-service.ts'

interface CommandResult {
  kind: 'success' | 'error'
  text: string
}

interface CommandHost {
  /** The profile's folder. */
  baseUrl: string
  commands: {
    register(command: {
      name: string
      description: string
      input: { hint: string }
      handler(invocation: { rawInput: string }): Promise<CommandResult>
    }): () => void
  }
}

const FLAGS = new Map([
  ['', {}],
  ['apply', { write: true }],
  ['undo', { undo: true }],
  ['undo apply', { undo: true, write: true }],
])

/** Adds `/mcp-adopt` once DSH has commands. A host without them, or with the name taken, goes without. */
export function registerAdoptCommand(ctx: DshContext): void {
  onceServed<CommandHost>(ctx, 'commands', '/mcp-adopt', ({ commands, baseUrl }) =>
    commands.register({
      name: 'mcp-adopt',
      description: "Preview moving this profile's native MCP rows behind the mcp tool",
      input: { hint: '[apply | undo | undo apply]' },
      handler: ({ rawInput }) => run(baseUrl, rawInput),
    }),
  )
}

async function run(profileUrl: string, input: string): Promise<CommandResult> {
  const flags = FLAGS.get(input.trim().toLowerCase().split(/\s+/).join(' '))
  if (!flags) return { kind: 'error', text: 'Usage: /mcp-adopt [apply | undo | undo apply]' }
  try {
    const { adoptFromHost } = await import('../adopt/patches/from-host.ts')
    const { failed, text } = await adoptFromHost(profileUrl, { ...flags, dshCommand: ownCommand() })
    return { kind: failed ? 'error' : 'success', text }
  } catch (error) {
    return { kind: 'error', text: messageOf(error) }
  }
}
