import { type Client, ProtocolError, SdkErrorCode, type Tool as SdkTool } from '@modelcontextprotocol/client'
import { codeOf, messageOf } from '../../support/errors.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { formatDuration } from '../../support/text.ts'
import { timerMs } from '../../support/time.ts'
import { stringifyExact } from '../../wire/digits.ts'
import {
  type ContentBlock,
  type Era,
  type Offer,
  type Progress,
  type Tool,
  type ToolResult,
  textBlock,
} from '../../wire/mcp.ts'
import { NoAnswer, Refusal } from '../failures.ts'
import { handshake } from './handshake.ts'
import { type Link, LOST_ANSWER } from './link.ts'
import { AS_IT_CAME, carryToolsUnchecked, listTools } from './listing.ts'

export interface CallOptions {
  signal?: AbortSignal
  onProgress?: (progress: Progress) => void
}

const METHOD_NOT_FOUND = -32_601

/** The protocol with one running server. Its errors are those of `failures.ts`. */
export class Session {
  static async open(link: Link, knownEra: Era | undefined, onToolsChanged: () => void): Promise<Session> {
    const { client, transport } = await handshake(link, knownEra).catch(async (error: unknown) => {
      throw await translate(error, link)
    })
    carryToolsUnchecked(transport)
    client.setNotificationHandler('notifications/tools/list_changed', onToolsChanged)
    if (client.getProtocolEra() === 'modern' && client.getServerCapabilities()?.tools?.listChanged) {
      client.listen({ toolsListChanged: true }).catch(() => 'the list is still read at every start')
    }
    return new Session(client, link)
  }

  private constructor(
    private readonly client: Client,
    private readonly link: Link,
  ) {}

  async readOffer(timeoutMs: number): Promise<Offer> {
    const { client } = this
    const tools = await listTools(client, timerMs(timeoutMs)).catch(async (error: unknown) => {
      if (codeOf(error) === METHOD_NOT_FOUND) return []
      throw await translate(error, this.link)
    })
    const { title, name, description } = client.getServerVersion() ?? {}
    const about = [title ?? name, description].filter(Boolean).join(': ')
    return { tools, instructions: client.getInstructions(), about, era: client.getProtocolEra() ?? 'legacy' }
  }

  async call(tool: Tool, args: JsonObject, timeoutMs: number, caller: CallOptions): Promise<ToolResult> {
    const params = { name: tool.name, arguments: args }
    const options = {
      signal: caller.signal,
      timeout: timerMs(timeoutMs),
      // A token always goes out, so that a long call that reports progress is not timed out.
      onprogress: caller.onProgress ?? (() => {}),
      resetTimeoutOnProgress: true,
    }
    try {
      if (!this.#mirrorsHeaders(tool)) {
        return toResult(await this.client.request({ method: 'tools/call', params }, AS_IT_CAME, options))
      }
      const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema } as SdkTool
      return toResult(await this.client.callTool(params, { ...options, toolDefinition }))
    } catch (error) {
      caller.signal?.throwIfAborted()
      if (codeOf(error) !== SdkErrorCode.RequestTimeout) throw await translate(error, this.link)
      throw new NoAnswer(`it timed out after ${formatDuration(timeoutMs)} (toolCallTimeoutMs)`, true)
    }
  }

  /** Only the SDK's `callTool` copies arguments into `Mcp-Param-*` headers. */
  #mirrorsHeaders(tool: Tool): boolean {
    const isModernHttp = this.link.kind === 'http' && this.client.getProtocolEra() === 'modern'
    return isModernHttp && JSON.stringify(tool.inputSchema).includes('"x-mcp-header"')
  }
}

async function translate(error: unknown, link: Link): Promise<Error> {
  if (error instanceof ProtocolError) {
    return error.code === LOST_ANSWER
      ? new NoAnswer(error.message, true)
      : new Refusal(error.code, error.message)
  }
  // A race prefers the first of two settled promises: the cause of a death, if there was one.
  const cause = await Promise.race([link.ended, undefined])
  return cause ? new NoAnswer(cause, true) : (link.explain(error) ?? new NoAnswer(messageOf(error), true))
}

function toResult(raw: JsonObject): ToolResult {
  const blocks: unknown[] = [raw.content ?? raw.toolResult ?? []].flat()
  const content = blocks.map((block) => {
    if (isObject(block) && typeof block.type === 'string') return block as ContentBlock
    return textBlock(typeof block === 'string' ? block : stringifyExact(block))
  })
  return { ...raw, content }
}
