// The ways in which a scripted server departs from the specification, in groups. A case takes at most one of each.
// One that is marked `fails` leaves no result to be had. Any other must work through us, in any combination.

const fails = (quirk) => Object.assign(quirk, { fails: true })
/** It works alone. Beside a second fault, it cannot be told from a log. */
const unlikely = (quirk) => Object.assign(quirk, { isUnlikely: true })
const text = (words, fields) => ({ type: 'text', text: words, ...fields })
const beside = (block) => (words) => ({ content: [text(words), block] })
const PNG = 'iVBORw0KGgo+/w=='

/** From the words of an answer to its result. */
export const RESULTS = {
  'null fields': (words) => ({
    content: [text(words, { annotations: null, _meta: null })],
    isError: null,
    structuredContent: null,
    _meta: null,
  }),
  'extra fields': (words) => ({ content: [text(words, { vendor: 1 })], vendor: { a: 1 } }),
  'a string for a flag': (words) => ({ content: [text(words)], isError: 'false' }),
  'a string for content': (words) => ({ content: words }),
  'one block for content': (words) => ({ content: text(words) }),
  'strings for blocks': (words) => ({ content: [words, 5, null] }),
  'a block with no type': (words) => ({ content: [{ text: words }] }),
  'an object for text': (words) => ({ content: [text({ words })] }),
  'an unknown block': (words) => ({ content: [{ type: 'json', json: { words } }] }),
  'wrong annotations': (words) => ({
    content: [text(words, { annotations: { audience: 'user', priority: 7, lastModified: 'today' } })],
  }),
  'an image as a data URL': beside({ type: 'image', data: `data:image/png;base64,${PNG}` }),
  'an image that is no base64': beside({ type: 'image', data: 'undefined', mimeType: 'image/png' }),
  'an image with no type': beside({ type: 'image', data: PNG }),
  'an image as a link': beside({ type: 'image', url: 'https://images.example/a.png' }),
  'a link with no name': beside({ type: 'resource_link', uri: 'x://a', size: null }),
  'a resource with a null blob': beside({
    type: 'resource',
    resource: { uri: 'x://a', text: 'a', blob: null },
  }),
  'only structure': (words) => ({ structuredContent: { words } }),
  'a list for structure': (words) => ({ content: [text(words)], structuredContent: [1] }),
  'no content': unlikely((words) => ({ words })),
  'a result within toolResult': (words) => ({ toolResult: { content: [text(words)] } }),
  'a string for a result': unlikely((words) => words),
  'a large result': (words) => ({
    content: [text(words), { type: 'image', mimeType: 'image/png', data: 'AAAA'.repeat(50_000) }],
  }),
}

const failed = (toError) =>
  fails(({ result, ...message }) => ({ ...message, error: toError(JSON.stringify(result).slice(0, 150)) }))

/** From a right answer to the one that is sent. */
export const ENVELOPES = {
  'a null error': (message) => ({ ...message, error: null }),
  'an empty error': (message) => ({ ...message, error: { code: 0, message: '' } }),
  'an extra field': (message) => ({ ...message, timestamp: 5, trace: { a: 1 } }),
  'every field': (message) => ({ ...message, method: '', params: null, error: null }),
  'the id last': ({ id, result }) => ({ result, jsonrpc: '2.0', id }),
  'a string for the id': (message) => ({ ...message, id: String(message.id) }),
  'no version': ({ id, result }) => ({ id, result }),
  'a number for the version': (message) => ({ ...message, jsonrpc: 2 }),
  'an unknown id': fails((message) => ({ ...message, id: 'another' })),
  'an error with a null id': fails(({ result }) => ({
    jsonrpc: '2.0',
    id: null,
    error: { code: -32603, message: JSON.stringify(result).slice(0, 150) },
  })),
  'a string for an error': failed((words) => words),
  'a string for a code': failed((message) => ({ code: 'E_FAIL', message })),
  'an error with no message': failed((detail) => ({ detail })),
  'neither result nor error': fails(({ result, ...message }) => ({ ...message, outcome: result })),
}

/** From an answer to its JSON. */
export const ENCODINGS = {
  'white space': (message) => ` ${JSON.stringify(message).replace('{', '{ ')}\t`,
  'several lines': (message) => JSON.stringify(message, null, 2),
  'a byte order mark': (message) => `\ufeff${JSON.stringify(message)}`,
  'a batch of one': (message) => JSON.stringify([message]),
  NaN: (message) => JSON.stringify(message).replace(/}$/, ',"mean":NaN}'),
  'a warning first': (message) => `Working...${JSON.stringify(message)}`,
  'a window title first': (message) => `\x1b]0;shell\x07${JSON.stringify(message)}`,
  'a cut log first': (message) => `got {"id":5,"name":"ab...${JSON.stringify(message)}`,
  'a prompt after it': (message) => `${JSON.stringify(message)}done> `,
}

const logOf = ({ id, params }) =>
  JSON.stringify({
    jsonrpc: '2.0',
    id,
    result: { content: [text(`answer ${params?.arguments?.n} é字, but wrong`)] },
  })

/** What is sent before the answer. */
export const NOISES = {
  'a banner': () => 'Listening {on stdio',
  'a JSON log': () => '{"level":30,"id":1,"error":"retrying"}',
  'a log of the request': (request) => `received ${JSON.stringify(request)}`,
  'a log of the answer, cut': (request) => `sending ${logOf(request).slice(0, -8)}...`,
  'a log of the answer, redacted': (request) => `sending ${logOf(request)}`,
  'a log of other JSON-RPC': () =>
    `node said ${JSON.stringify({ jsonrpc: '2.0', id: 2, result: { block: 'wrong' } })}`,
  'progress under a token of its own': () =>
    '{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"own","progress":0}}',
  'a notification with null fields': () =>
    '{"jsonrpc":"2.0","id":null,"method":"notifications/vendor","params":null}',
  'an empty answer to nothing': () => '{"jsonrpc":"2.0","id":null,"result":{}}',
}

/** What a tool prints of its own work, long before its answer. Each is a log line, or an event's name and data. */
export const CHATTER = {
  'about other traffic': ({ id }) => [
    ['API response', '{"result":{"content":"wrong"}}'],
    ['retrying', '{"error":{"code":429,"message":"Quota exceeded"}}'],
    ['API response', '{"result":[{"id":1,"name":"al...'],
    ...[0, 1, 2, 3].flatMap((other) => [
      ['job', `{"id":${other},"result":{"content":[]}}`],
      ['node said', `{"jsonrpc":"2.0","id":${other},"error":{"code":-32000,"message":"wrong"}}`],
      ['node said', `{"jsonrpc":"2.0","id":${other},"result":"0x10"}`],
    ]),
    [
      'partial',
      JSON.stringify({ jsonrpc: '2.0', id, result: { content: [text('wrong')] } }),
      'is only an event',
    ],
    ['message', '{"jsonrpc":"2.0","id":"keepalive","result":{}}'],
  ],
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

/** How the bytes of a message leave, over either transport. */
export const TIMINGS = {
  async 'in pieces'(write, bytes) {
    // The second cut is within a character.
    const cuts = [0, 7, Math.max(8, bytes.indexOf('字') + 1), bytes.length]
    for (const at of [0, 1, 2]) await sleep(30).then(() => write(bytes.subarray(cuts[at], cuts[at + 1])))
  },
  late: (write, bytes) => sleep(50).then(() => write(bytes)),
}

/** From a message to what stdout gets. */
export const LINES = {
  CRLF: (json) => `${json}\r\n`,
  'blank lines': (json) => `\n${json}\n\n`,
  twice: (json) => `${json}\n${json}\n`,
  'two on a line': (json) => `{"jsonrpc":"2.0","method":"notifications/vendor"}${json}\n`,
  'a Content-Length header': (json) => `Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}\n`,
}

const EVENTS = 'text/event-stream'
const data = (json, lead = 'data: ', end = '\n') =>
  json
    .split('\n')
    .map((line) => lead + line + end)
    .join('')
export const asEvent = (json) => `event: message\n${data(json)}\n`

/** From a message to an HTTP response. */
export const RESPONSES = {
  JSON: (json) => ({ type: 'application/json', body: json }),
  'a charset': (json) => ({ type: 'Application/JSON; charset=utf-8', body: json }),
  'plain text': (json) => ({ type: 'text/plain', body: json }),
  'no type': (json) => ({ body: json }),
  gzip: (json) => ({ type: 'application/json', body: json, isZipped: true }),
  'status 201': (json) => ({ type: 'application/json', body: json, status: 201 }),
  'status 202': (json) => ({ type: 'application/json', body: json, status: 202 }),
  'events called JSON': (json) => ({ type: 'application/json', body: asEvent(json) }),
  'bare events': (json) => ({ type: EVENTS, body: `: hello\r\n\r\n${data(json, 'data:', '\r\n')}\r\n` }),
  'events with ids': (json) => ({ type: EVENTS, body: `id: 1\ndata:\n\nretry: 10\nid: 2\n${asEvent(json)}` }),
  'events of other kinds': (json) => ({
    type: EVENTS,
    body: `event: ping\ndata: {}\n\n${asEvent(json)}data: [DONE]\n\n`,
  }),
  'a stream that stays open': (json) => ({ type: EVENTS, body: asEvent(json), staysOpen: true }),
  'status 500': fails((json) => ({ type: 'application/json', body: json, status: 500 })),
}

/** These are tried alone. */
export const UNFINISHED = {
  'no line ending': {
    line: (json) => json,
    response: (json) => ({ type: EVENTS, body: `data: ${json}`, staysOpen: true }),
  },
  'no end of the body': { response: (json) => ({ type: 'application/json', body: json, staysOpen: true }) },
  'no end of the event': { response: (json) => ({ type: EVENTS, body: `data: ${json}\n` }) },
  'JSON called events': { response: (json) => ({ type: EVENTS, body: json }) },
  'a null id': { encode: (message) => JSON.stringify({ ...message, id: null }) },
  'bytes that are not UTF-8': {
    bytes: (bytes) => Buffer.from(bytes.toString('latin1').replace('"}]', '\xb0\xa1"}]'), 'latin1'),
  },
  "Python's print": fails({ encode: (message) => JSON.stringify(message).replaceAll('"', "'") }),
  'a log line in its middle': fails({
    encode: ({ id, result }) => JSON.stringify({ result, jsonrpc: '2.0', id }).replace('}]', '}INFO tick\n]'),
  }),
  'a cut answer': fails({ encode: (message) => JSON.stringify(message).slice(0, -4) }),
  'a line break in a string': fails({ encode: (message) => JSON.stringify(message).replace('"}]', '\n"}]') }),
}

/** What holds from the handshake on. */
export const OPENINGS = {
  'null fields in the greeting': {
    greeting: {
      instructions: null,
      capabilities: { tools: { listChanged: null }, prompts: null, experimental: null },
    },
  },
  'a bare greeting': { greeting: { serverInfo: undefined, capabilities: { tools: true } } },
  'an old revision': { greeting: { protocolVersion: '2024-11-05' } },
  'null fields in the list': {
    list: (tool) => ({
      nextCursor: null,
      tools: [
        {
          ...tool,
          description: null,
          outputSchema: null,
          annotations: { title: null },
          inputSchema: { type: 'object', required: null, properties: null },
        },
      ],
    }),
  },
  'broken tools beside it': {
    list: (tool) => ({
      tools: [
        null,
        { description: 'nameless' },
        { name: 'bare' },
        { name: 'ref', inputSchema: { $ref: '#/a' } },
        tool,
      ],
    }),
  },
  'a cursor that never advances': { list: (tool) => ({ tools: [tool], nextCursor: 'same' }) },
  'an error for a notification': {
    toNotification: { id: null, error: { code: -32601, message: 'Method not found' } },
  },
  'an error with no id for a notification': {
    toNotification: { error: { code: -32600, message: 'Invalid request' } },
  },
  'a result for a notification': { toNotification: { id: null, result: {} } },
  'no session': { hasNoSession: true },
  'status 204 for a notification': { notificationStatus: 204 },
  'status 404 for the stream': { streamStatus: 404 },
  'status 500 for the stream': { streamStatus: 500 },
}

export const GROUPS = {
  RESULTS,
  ENVELOPES,
  ENCODINGS,
  NOISES,
  TIMINGS,
  LINES,
  RESPONSES,
  UNFINISHED,
  OPENINGS,
  CHATTER,
}

/** `chosen` names one quirk for each of some groups. */
export function quirksOf(chosen) {
  return Object.fromEntries(Object.entries(chosen).map(([group, name]) => [group, GROUPS[group][name]]))
}
