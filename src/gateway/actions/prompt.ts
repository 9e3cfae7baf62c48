import { stringifyExact } from '../../protocol/digits.ts'
import { type ContentBlock, textBlock } from '../../protocol/mcp.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { quote } from '../../support/text.ts'
import type { Answer, Caller } from '../answer.ts'
import type { Context } from '../context.ts'
import { argumentList, lookUpPrompt } from '../prompts.ts'
import { GET_PROMPT } from '../pseudo-tools.ts'
import type { PromptRequest } from '../request.ts'
import { findAndRun } from './call.ts'

export function getPrompt(context: Context, request: PromptRequest, caller: Caller): Promise<Answer> {
  return findAndRun(context, caller, async (options) => {
    const { backend, prompt, name } = await lookUpPrompt(context, request, options)
    const given = asStrings(request.args)
    const missing = prompt.arguments?.find(
      (argument) => argument.required && !Object.hasOwn(given, argument.name),
    )
    if (missing)
      throw new Error(
        `Prompt ${name} needs ${quote(missing.name)} in "args". It takes: ${argumentList(prompt)}.`,
      )
    return {
      backend,
      tool: GET_PROMPT,
      args: { name: prompt.name, arguments: given },
      async send({ request }, params) {
        const { messages } = await request('prompts/get', params)
        return { content: [messages].flat().filter(isObject).flatMap(toContent) }
      },
    }
  })
}

/** A prompt's arguments are all strings. */
function asStrings(args: JsonObject): JsonObject {
  const given = Object.entries(args).filter(([, value]) => value !== null)
  return Object.fromEntries(given.map(([name, value]) => [name, asString(value)]))
}

function asString(value: unknown): string {
  const json = stringifyExact(value)
  return json.startsWith('"') ? String(value) : json
}

function toContent({ role, content }: JsonObject): ContentBlock[] {
  return [textBlock(role === 'assistant' ? '[assistant]' : '[user]'), content as ContentBlock]
}
