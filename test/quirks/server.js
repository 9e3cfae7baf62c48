// A server with a list of quirks, over stdio when it is run, and over HTTP as a handler. Its one tool takes more of
// them, for that call alone.
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { gzipSync } from 'node:zlib'
import { asEvent, quirksOf, sleep } from './quirks.js'

/** Longer than we wait for a proper answer after a doubtful one. */
const SLOW_MS = 2500
const TOOL = { name: 'say', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }

function answerTo(request, always) {
  const { id, method, params } = request
  const quirks = quirksOf({ ...always, ...params?.arguments?.quirks })
  const { RESULTS, ENVELOPES, ENCODINGS, UNFINISHED, OPENINGS } = quirks
  const results = {
    initialize: () => ({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'quirky', version: '1' },
      ...OPENINGS?.greeting,
    }),
    'tools/list': () => OPENINGS?.list?.(TOOL) ?? { tools: [TOOL] },
    'tools/call': () => {
      const words = `answer ${params.arguments.n} é字`
      return RESULTS?.(words) ?? { content: [{ type: 'text', text: words }] }
    },
  }
  const error = { code: -32601, message: 'Method not found' }
  if (!results[method]) return { quirks: {}, json: JSON.stringify({ jsonrpc: '2.0', id, error }) }
  const right = { jsonrpc: '2.0', id, result: results[method]() }
  const encode = UNFINISHED?.encode ?? ENCODINGS ?? JSON.stringify
  return { quirks, json: encode(ENVELOPES?.(right) ?? right), noise: quirks.NOISES?.(request) }
}

function send({ TIMINGS, UNFINISHED }, write, content) {
  const bytes = UNFINISHED?.bytes?.(Buffer.from(content)) ?? Buffer.from(content)
  return TIMINGS ? TIMINGS(write, bytes) : write(bytes)
}

export function overHttp(always) {
  const { OPENINGS = {} } = quirksOf(always)
  return async (request, response, body) => {
    if (request.method !== 'POST') return response.writeHead(OPENINGS.streamStatus ?? 405).end()
    const message = JSON.parse(body)
    const { toNotification } = OPENINGS
    if (message.id === undefined && toNotification)
      return response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ jsonrpc: '2.0', ...toNotification }))
    if (message.id === undefined || !message.method)
      return response.writeHead(OPENINGS.notificationStatus ?? 202).end()
    const { quirks, json, noise } = answerTo(message, always)
    const shape =
      quirks.UNFINISHED?.response ??
      quirks.RESPONSES ??
      (() => ({ type: 'text/event-stream', body: asEvent(json) }))
    const { type, body: content, status = 200, isZipped, staysOpen } = shape(json)
    response.writeHead(status, {
      ...(type && { 'content-type': type }),
      ...(isZipped && { 'content-encoding': 'gzip' }),
      ...(!OPENINGS.hasNoSession && { 'mcp-session-id': 'one' }),
    })
    for (const [name, data] of quirks.CHATTER?.(message) ?? [])
      response.write(`event: ${name}\ndata: ${data}\n\n`)
    if (quirks.CHATTER) await sleep(SLOW_MS)
    if (noise && type === 'text/event-stream') response.write(asEvent(noise))
    await send(quirks, (bytes) => response.write(bytes), isZipped ? gzipSync(content) : content)
    if (!staysOpen) response.end()
  }
}

async function overStdio(always) {
  const write = (bytes) => process.stdout.write(bytes)
  const { toNotification } = quirksOf(always).OPENINGS ?? {}
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line)
    if (message.id === undefined && toNotification)
      write(`${JSON.stringify({ jsonrpc: '2.0', ...toNotification })}\n`)
    if (message.id === undefined || !message.method) continue
    const { quirks, json, noise } = answerTo(message, always)
    for (const [name, data, isEvent] of quirks.CHATTER?.(message) ?? [])
      if (!isEvent) write(`${name}: ${data}\n`)
    if (quirks.CHATTER) await sleep(SLOW_MS)
    if (noise) write(`${noise}\n`)
    await send(quirks, write, (quirks.UNFINISHED?.line ?? quirks.LINES)?.(json) ?? `${json}\n`)
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await overStdio(JSON.parse(process.argv[2]))
