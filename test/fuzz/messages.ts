import fc from 'fast-check'
import { MODERN_META } from '../support/peer.ts'
import { damaged, shapes } from './support.ts'

// Lines for both sides of a conversation: right ones, with parts of the wrong shape.

/** What stands for JSON that `JSON.stringify` cannot write, and for a fault that only a whole reading finds. */
const STAND_INS = {
  '"DEEP"': `${'['.repeat(20_000)}${']'.repeat(20_000)}`,
  '"LARGE"': `"${'x'.repeat(70_000)}"`,
  '"LONG"': '12345678901234567890',
  '"BROKEN"': `{"\\x":"${'x'.repeat(70_000)}",nothing}`,
}
const { value } = shapes(['name', 'uri', 'taskId', 'type', '_meta'], [])
const wrong = fc.oneof(value, fc.constantFrom('DEEP', 'LARGE', 'LONG', 'BROKEN', { toString: 0 }))

export function write(message: unknown) {
  const json = JSON.stringify(message).replace(/"(?:DEEP|LARGE|LONG|BROKEN)"/g, (name) => STAND_INS[name])
  return Buffer.from(`${json}\n`)
}

const message = (method: string, params: object, id?: unknown) => ({ jsonrpc: '2.0', id, method, params })
const task = { taskId: 't', status: 'completed', ttl: 1 }
const info = { name: 'n', version: '1' }

export const OPENING = [
  message(
    'initialize',
    { protocolVersion: '2025-11-25', capabilities: { roots: {}, elicitation: {} }, clientInfo: info },
    'open',
  ),
  message('notifications/initialized', {}),
]

const REQUESTS: [string, object][] = [
  ['tools/list', {}],
  ['prompts/list', { cursor: null }],
  ['resources/list', {}],
  ['server/discover', {}],
  ['logging/setLevel', { level: 'debug' }],
  ['resources/subscribe', { uri: 'a://b' }],
  ['resources/unsubscribe', { uri: 'a://b' }],
  ['resources/read', { uri: 'a://b' }],
  ['prompts/get', { name: 's__p', arguments: { a: 'b' } }],
  ['completion/complete', { ref: { type: 'ref/prompt', name: 's__p' }, argument: { name: 'a', value: '' } }],
  ['tasks/result', { taskId: 't' }],
  ['subscriptions/listen', { notifications: { toolsListChanged: true } }],
  ['subscriptions/listen', { notifications: { resourceSubscriptions: ['a://b'] } }],
  ['tools/call', { name: 'mcp', arguments: { tool: 's__t', args: { a: 1 } }, requestState: 'r' }],
  ...[{ tool: 's__t' }, { search: 't' }, { describe: 's__t' }, { resource: 'a://b' }, { prompt: 's__p' }].map(
    (input): [string, object] => ['tools/call', { name: 'mcp', arguments: input }],
  ),
]

export const fromClient = damaged(
  [
    ...OPENING,
    ...REQUESTS.flatMap(([method, params], id) => [
      message(method, params, id),
      message(method, { ...params, _meta: MODERN_META }, id),
    ]),
    message('notifications/cancelled', { requestId: 13, reason: 'r' }),
    { jsonrpc: '2.0', id: 0, result: { roots: [{ uri: 'file:///' }] } },
    [message('ping', {}, 50), message('tools/list', {}, 51)],
  ],
  wrong,
)

export const fromServer = damaged(
  [
    message('notifications/tools/list_changed', {}),
    message('notifications/tasks/status', task),
    message('notifications/cancelled', { requestId: 'q', reason: 'r' }),
    message('notifications/progress', { progressToken: 2, progress: 1 }),
    message('notifications/message', { level: 'error', data: 'd' }),
    message('notifications/resources/updated', { uri: 'a://b' }),
    message('roots/list', {}, 'q'),
    message('elicitation/create', { message: 'm', requestedSchema: { type: 'object', properties: {} } }, 'q'),
    { jsonrpc: '2.0', id: 999, result: { a: 1 } },
  ],
  wrong,
)

const capabilities = { tools: { listChanged: true }, prompts: {}, resources: { subscribe: true } }
const content = [
  { type: 'text', text: 't' },
  { type: 'resource', resource: { uri: 'a://b', text: 't' } },
  { type: 'resource_link', uri: 'a://c', name: 'c' },
]
export const RESULTS = {
  initialize: { protocolVersion: '2025-11-25', capabilities, serverInfo: info, instructions: 'i' },
  'server/discover': { supportedVersions: ['2026-07-28'], capabilities, instructions: 'i' },
  'tools/list': {
    tools: [{ name: 't', description: 'd', inputSchema: { required: ['a'] } }],
    nextCursor: null,
  },
  'prompts/list': { prompts: [{ name: 'p', arguments: [{ name: 'a' }] }] },
  'resources/list': { resources: [{ uri: 'a://b', name: 'b' }] },
  'resources/templates/list': { resourceTemplates: [{ uriTemplate: 'a://{b}', name: 'b' }] },
  'resources/read': { contents: [{ uri: 'a://b', text: 't' }] },
  'prompts/get': { messages: [{ role: 'user', content: content[0] }] },
  'tools/call': { content, structuredContent: { a: 1 }, isError: false, task },
}

/** How a server answers each method, apart from the id. */
export const answers = fc.record(
  Object.fromEntries(
    Object.entries(RESULTS).map(([method, result]) => [
      method,
      fc.oneof(
        { weight: 3, arbitrary: fc.constant({ result }) },
        damaged([{ result }, { result }, { error: { code: -32_601, message: 'm', data: 1 } }], wrong),
      ),
    ]),
  ),
)
