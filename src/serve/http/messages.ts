import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http'
import { type Id, toLine } from '../../protocol/envelope.ts'
import { HTTP_REFUSED } from '../../protocol/error-codes.ts'
import type { JsonObject } from '../../support/json.ts'

const MAX_BODY_MIB = 16
const MAX_BODY_BYTES = MAX_BODY_MIB * 2 ** 20

export interface RefusalDetails {
  code?: number
  id?: Id
  data?: JsonObject
  headers?: OutgoingHttpHeaders
}

/** A request that is turned away with an HTTP status. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details: RefusalDetails = {},
  ) {
    super(message)
  }

  send(response: ServerResponse): void {
    const { code = HTTP_REFUSED, id = null, data, headers } = this.details
    sendJson(response, this.status, toLine({ id, error: { code, message: this.message, data } }), headers)
  }
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: Buffer,
  headers?: OutgoingHttpHeaders,
): void {
  response
    .writeHead(status, { ...headers, 'content-type': 'application/json', 'content-length': body.length })
    .end(body)
}

/** Past the limit it rejects at once. The rest is then read and dropped, so that the client sees the answer. */
export function readJsonBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuseSize = (): void =>
      reject(new HttpRefusal(413, `The body is over the limit of ${MAX_BODY_MIB} MiB.`))
    if (!/^application\/json\s*(?:;|$)/i.test(request.headers['content-type'] ?? '')) {
      return reject(new HttpRefusal(415, 'Send the body as Content-Type: application/json.'))
    }
    if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return refuseSize()
    let chunks: Buffer[] = []
    let size = 0
    request.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size <= MAX_BODY_BYTES) return void chunks.push(chunk)
      if (chunks.length > 0) refuseSize()
      chunks = []
    })
    request
      .on('end', () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)))
      .on('error', reject)
  })
}
