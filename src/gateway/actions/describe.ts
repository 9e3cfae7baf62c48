import { describeTool } from '../../catalog/describe.ts'
import { qualifiedName } from '../../catalog/names.ts'
import { restoreDigits } from '../../wire/digits.ts'
import { type Answer, type Caller, textAnswer } from '../answer.ts'
import type { Context } from '../context.ts'
import { lookUp, type ToolName } from '../lookup.ts'

export async function describe(context: Context, request: ToolName, { signal }: Caller): Promise<Answer> {
  const { backend, tool } = await lookUp(context, request, { signal })
  const name = qualifiedName(backend.name, tool.name)
  return textAnswer(restoreDigits(describeTool(name, tool)), {
    ...tool,
    name,
    server: backend.name,
    tool: tool.name,
  })
}
