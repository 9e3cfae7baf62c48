import { textBlock } from '../../protocol/mcp.ts'
import { messageOf } from '../../support/errors.ts'
import { rootOf } from '../compat/cordis.ts'
import type { DshContext } from '../compat/host.ts'
import { CallGate } from './call-gate.ts'
import { DEFINITION, ROW_ID, TOOL_NAME } from './definition.ts'
import { readRequest, readSettings } from './input.ts'

export const name = ROW_ID
export const inject = ['tools']

/** Kept, because a rebuild of this package removes the file that a second import would look for. */
let reloading: Promise<typeof import('./reload.ts')> | undefined

export function apply(ctx: DshContext, rawConfig: unknown): void {
  const settings = readSettings(rawConfig)
  const gate = CallGate.of(rootOf(ctx))
  ctx.effect(() => gate.retain())
  ctx.tools.register({
    ...DEFINITION,
    output: { schema: { type: 'object' }, render: (_args, value) => [textBlock(JSON.stringify(value))] },
    async execute(args, execution) {
      // This very row may be the one that restarts.
      const release = gate.retain()
      gate.calls.excuse(execution)
      try {
        const request = readRequest(args)
        reloading ??= import('./reload.ts')
        const result = await (await reloading).reload(request, { ctx, gate, settings, execution })
        // DSH refuses a value with a field set to undefined.
        return JSON.parse(JSON.stringify(result))
      } catch (error) {
        throw new Error(`${TOOL_NAME}: ${messageOf(error)}`)
      } finally {
        release()
      }
    },
  })
}
