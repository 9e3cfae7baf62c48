// The two APIs in which DSH talks to a model: Chat Completions, and from 0.2, Messages.

export type ToolCall = [name: string, args: unknown]

/** The event stream in which a model makes these calls, or with none, says `text`. */
export function modelReply(path: string, calls: ToolCall[], turn: number, text = 'Done.') {
  const written = calls.map(([name, args], index) => ({
    id: `call_${turn}_${index}`,
    name,
    json: typeof args === 'string' ? args : JSON.stringify(args),
  }))
  return path.endsWith('/messages') ? messagesReply(written, text) : completionReply(written, text)
}

/** The text of each tool result in a request, in order. */
export function resultsIn(request): string[] {
  return (request?.messages ?? []).flatMap(({ role, content }) => {
    if (role === 'tool') return [content]
    const results = Array.isArray(content) ? content.filter(({ type }) => type === 'tool_result') : []
    return results.map((result) => result.content.map(({ text = '' }) => text).join(''))
  })
}

export function toolNames(request): string[] {
  return request.tools.map((tool) => (tool.function ?? tool).name)
}

interface WrittenCall {
  id: string
  name: string
  json: string
}

function completionReply(calls: WrittenCall[], text: string) {
  const toolCalls = calls.map(({ id, name, json }, index) => ({
    index,
    id,
    type: 'function',
    function: { name, arguments: json },
  }))
  const choices = [
    { index: 0, delta: calls.length > 0 ? { tool_calls: toolCalls } : { content: text } },
    { index: 0, delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' },
  ]
  return `${choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join('')}data: [DONE]\n\n`
}

function messagesReply(calls: WrittenCall[], text: string) {
  const uses = calls.map(({ id, name, json }) => [
    { type: 'tool_use', id, name, input: {} },
    { type: 'input_json_delta', partial_json: json },
  ])
  const words = [
    { type: 'text', text: '' },
    { type: 'text_delta', text },
  ]
  const events = [
    { type: 'message_start', message: { usage: { input_tokens: 1, output_tokens: 1 } } },
    ...(calls.length > 0 ? uses : [words]).flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' } },
    { type: 'message_stop' },
  ]
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
}
