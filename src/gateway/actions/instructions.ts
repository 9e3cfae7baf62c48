import { type Answer, type Caller, textAnswer } from '../answer.ts'
import type { Context } from '../context.ts'

export async function instructions(
  { roster, discovery }: Context,
  server: string,
  { signal }: Caller,
): Promise<Answer> {
  const backend = roster.get(server)
  await discovery.list([backend], { signal })
  if (!backend.catalog) throw new Error(discovery.gaps([backend]).join('\n'))
  const text = backend.catalog.instructions ?? ''
  return textAnswer(text.trim() || `Server "${server}" gives no instructions.`, {
    server,
    instructions: text,
  })
}
