import { type Answer, type Caller, textAnswer } from '../answer.ts'
import type { Context } from '../context.ts'

export async function instructions(
  { registry, catalogLoader }: Context,
  server: string,
  { signal }: Caller,
): Promise<Answer> {
  const backend = registry.get(server)
  await catalogLoader.list([backend], { signal })
  if (!backend.catalog) throw new Error(catalogLoader.gaps([backend]).join('\n'))
  const text = backend.catalog.instructions ?? ''
  return textAnswer(text.trim() || `Server "${server}" gives no instructions.`, {
    server,
    instructions: text,
  })
}
