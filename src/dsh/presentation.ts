// Turns MCP tools and results into the forms that DSH takes.
import { blockInWords, joinTexts, withStructureInWords } from '../gateway/plain-content.ts'
import { stringifyExact, toPlainValue } from '../protocol/digits.ts'
import { type ContentBlock, type Tool, type ToolResult, textBlock, textOf } from '../protocol/mcp.ts'
import { messageOf } from '../support/errors.ts'
import type { DshContext, Execution, ToolDefinition } from './compat/host.ts'

/** A result as DSH takes it. */
export interface Presented {
  /** What a Code Mode program gets, in the native client's shape. */
  value: unknown
  /** What the model reads: text, and stored images. */
  content: ContentBlock[]
}

export type Shape = Omit<ToolDefinition, 'output' | 'execute'>
export type Body = (args: unknown, execution: Execution) => Promise<Presented>

const VALUE_SCHEMA = {
  type: 'object',
  properties: { content: { type: 'array', items: {} }, structuredContent: {} },
  required: ['content'],
}

export async function present(ctx: DshContext, execution: Execution, result: ToolResult): Promise<Presented> {
  const blocks: ContentBlock[] = []
  const attachments = new Map<ContentBlock, unknown>()
  for (const block of withStructureInWords(result)) {
    const isShowable = block.type === 'image' && !result.isError
    const shown = isShowable ? await presentImage(ctx, execution, block) : textBlock(blockInWords(block))
    attachments.set(block, shown.attachment)
    blocks.push(shown)
  }
  // From 0.2.3, an image that the value names goes to the program. Any other goes straight to the model.
  const content = result.content.map((block) =>
    attachments.get(block) ? { ...block, attachment: attachments.get(block) } : block,
  )
  return {
    value: toValue({ ...result, content }),
    content: joinTexts(blocks.length > 0 ? blocks : [textBlock('(no output)')]),
  }
}

/** DSH refuses to build any prompt while one schema holds what JSON cannot carry, such as -0. */
export function shapeOf({ name, description = '', inputSchema }: Tool): Shape {
  return { name, description, parameters: JSON.parse(stringifyExact(inputSchema)) }
}

/** DSH refuses a value that JSON cannot carry, such as -0 or a field set to undefined. */
export function toValue({
  content,
  structuredContent,
}: Pick<ToolResult, 'content' | 'structuredContent'>): unknown {
  return toPlainValue(JSON.parse(JSON.stringify({ content, structuredContent })))
}

/** Defines a tool whose body decides both the value and the content. DSH asks for the content in a second step. */
export function presentedTool(shape: Shape, body: Body): ToolDefinition {
  const awaitingRender = new Map<unknown, ContentBlock[]>()
  return {
    ...shape,
    async execute(args, execution) {
      const { value, content } = await body(args, execution)
      awaitingRender.set(args, content)
      return value
    },
    output: {
      schema: VALUE_SCHEMA,
      render(args, value) {
        const content = awaitingRender.get(args)
        // A second rendering is of a value that a rule has put in place of ours.
        return awaitingRender.delete(args) && content
          ? content
          : [textBlock(replacedValueInWords(value as ToolResult))]
      },
    },
  }
}

function replacedValueInWords(value: ToolResult): string {
  // Its structure is left out: the native client shows none, so a rule may have redacted only the text.
  return textOf(value.content) || '(no output)'
}

async function presentImage(
  ctx: DshContext,
  execution: Execution,
  block: ContentBlock,
): Promise<ContentBlock> {
  try {
    // An image block that reaches a text-only model ends the turn.
    if (!(await acceptsImages(ctx, execution)))
      return textBlock(blockInWords(block, 'this model takes no images'))
    const image = { data: Buffer.from(String(block.data), 'base64'), mediaType: String(block.mimeType) }
    const [attachment] = (await ctx.get('attachments')?.saveImages([image])) ?? []
    if (attachment === undefined) throw new Error('there is no attachment store')
    return { type: 'image', attachment }
  } catch (error) {
    return textBlock(blockInWords(block, `DSH refused it (${messageOf(error)})`))
  }
}

async function acceptsImages(ctx: DshContext, { agent, signal }: Execution): Promise<boolean> {
  const { provider, model } = { ...agent?.options, ...agent?.session?.requestHeader?.()?.config }
  const info = provider && model ? await ctx.get('llm')?.resolveModelInfo(provider, model, signal) : undefined
  return info?.inputModalities?.includes('image') ?? false
}
