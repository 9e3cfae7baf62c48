import { messageOf } from '../support/errors.ts'
import { logToStderr } from '../support/product.ts'
import type { DshContext } from './host.ts'

interface CommandResult {
  kind: 'success' | 'error'
  text: string
}

interface CommandHost {
  /** The profile's folder. */
  baseUrl: string
  inject(services: string[], apply: (ctx: CommandHost) => void): unknown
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
  ['', []],
  ['apply', ['--write']],
  ['undo', ['--undo']],
  ['undo apply', ['--undo', '--write']],
])

/** Adds `/mcp-adopt` once DSH has commands. A host without them, or with the name taken, goes without. */
export function registerAdoptCommand(ctx: DshContext): void {
  const host = ctx as unknown as CommandHost
  tolerate(() =>
    host.inject(['commands'], ({ commands }) =>
      tolerate(() =>
        commands.register({
          name: 'mcp-adopt',
          description: "Preview moving this profile's native MCP rows behind the mcp tool",
          input: { hint: '[apply | undo | undo apply]' },
          handler: ({ rawInput }) => run(host.baseUrl, rawInput),
        }),
      ),
    ),
  )
}

function tolerate(work: () => unknown): void {
  try {
    work()
  } catch (error) {
    logToStderr(`/mcp-adopt is not available: ${messageOf(error)}`)
  }
}

async function run(profileUrl: string, input: string): Promise<CommandResult> {
  const flags = FLAGS.get(input.trim().toLowerCase().split(/\s+/).join(' '))
  if (!flags) return { kind: 'error', text: 'Usage: /mcp-adopt [apply | undo | undo apply]' }
  try {
    const { failed, text } = await (await import('../adopt/patches/from-host.ts')).adoptFromHost(
      profileUrl,
      flags,
    )
    return { kind: failed ? 'error' : 'success', text }
  } catch (error) {
    return { kind: 'error', text: messageOf(error) }
  }
}
