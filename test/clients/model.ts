import { listen } from '../support/http.ts'
import type { Workspace } from '../support/workspace.ts'

/** A call of the client's tool whose name ends in `tool`, on the server that it knows as `server`. */
export interface PlannedCall {
  server: string
  tool: string
  args: object
}

interface Api {
  path: RegExp
  toolNames(body): string[]
  results(body): unknown[]
  /** The events of a reply that makes a call, or with none ends the turn. */
  reply(name?: string, call?: PlannedCall): object[]
}

const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 }

const APIS: Api[] = [
  {
    path: /\/messages(\?|$)/,
    toolNames: (body) => body.tools?.map(({ name }) => name) ?? [],
    results: (body) =>
      body.messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result'),
    reply: (name, call) => [
      {
        type: 'message_start',
        message: { id: 'm', type: 'message', role: 'assistant', model: 'm', content: [], usage },
      },
      {
        type: 'content_block_start',
        index: 0,
        content_block: name
          ? { type: 'tool_use', id: 'toolu_1', name, input: {} }
          : { type: 'text', text: '' },
      },
      {
        type: 'content_block_delta',
        index: 0,
        delta: name
          ? { type: 'input_json_delta', partial_json: JSON.stringify(call!.args) }
          : { type: 'text_delta', text: 'Done.' },
      },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ],
  },
  {
    path: /\/responses$/,
    toolNames: (body) =>
      body.tools?.flatMap(
        (tool) => tool.tools?.map(({ name }) => `${tool.name}__${name}`) ?? tool.name ?? [],
      ) ?? [],
    results: (body) => body.input.filter(({ type }) => type === 'function_call_output'),
    reply: (name, call) => [
      { type: 'response.created', response: { id: 'r' } },
      {
        type: 'response.output_item.done',
        item: name
          ? {
              type: 'function_call',
              call_id: 'c',
              namespace: `mcp__${call!.server}`,
              name: call!.tool,
              arguments: JSON.stringify(call!.args),
            }
          : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] },
      },
      { type: 'response.completed', response: { id: 'r', usage } },
    ],
  },
  {
    path: /:streamGenerateContent/,
    toolNames: (body) =>
      body.tools?.flatMap((tool) => tool.functionDeclarations?.map(({ name }) => name) ?? []) ?? [],
    results: (body) => body.contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
    reply: (name, call) => [
      {
        candidates: [
          {
            content: {
              role: 'model',
              parts: [name ? { functionCall: { name, args: call!.args } } : { text: 'Done.' }],
            },
            finishReason: 'STOP',
          },
        ],
      },
    ],
  },
  {
    path: /\/chat\/completions$/,
    toolNames: (body) => body.tools?.map((tool) => tool.function.name) ?? [],
    results: (body) => body.messages.filter(({ role }) => role === 'tool'),
    reply: (name, call) => [
      {
        choices: [
          {
            index: 0,
            delta: name
              ? {
                  tool_calls: [
                    {
                      index: 0,
                      id: 'c',
                      type: 'function',
                      function: { name, arguments: JSON.stringify(call!.args) },
                    },
                  ],
                }
              : { content: 'Done.' },
          },
        ],
      },
      { choices: [{ index: 0, delta: {}, finish_reason: name ? 'tool_calls' : 'stop' }] },
    ],
  },
]

/** A scripted model that speaks the API of each of the four clients. */
export class Model {
  url = ''
  /** The call to make in the next turn. */
  planned?: PlannedCall
  /** The tools offered, and the tool results sent back as JSON text, since `reset`. */
  offered: string[] = []
  results = ''
  /** The body of each request since `reset`. */
  requests: string[] = []
  /** Runs just before the planned call is made. */
  onCall?: () => void

  static async start(w: Workspace) {
    const model = new Model()
    model.url = await listen(w, (request, response, text) => {
      const api = APIS.find(({ path }) => path.test(request.url!))
      if (!api) return response.writeHead(404).end()
      model.requests.push(text)
      const events = model
        .#reply(api, JSON.parse(text))
        .map(
          (event: any) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
        )
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''))
    })
    return model
  }

  reset(planned?: PlannedCall) {
    Object.assign(this, { planned, offered: [], results: '', requests: [] })
  }

  #reply(api: Api, body) {
    const names = api.toolNames(body)
    const results = api.results(body)
    this.offered.push(...names)
    if (results.length > 0) this.results = JSON.stringify(results)
    const call = results.length === 0 ? this.planned : undefined
    const name =
      call &&
      names.find((candidate) => candidate.includes(call.server) && candidate.endsWith(`_${call.tool}`))
    if (name) this.onCall?.()
    return api.reply(name, call)
  }
}
