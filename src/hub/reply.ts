import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http'
import { MAX_MESSAGE_MIB } from '../protocol/lines.ts'
import { HttpRefusal, sendJson } from '../serve/http/messages.ts'

/** Clients give up on a response that stays silent, some after 30 s. */
const KEEP_ALIVE_MS = 10_000
/** A client that has stopped reading is cut off, so that it cannot fill our memory. */
const MAX_UNREAD_BYTES = MAX_MESSAGE_MIB * 2 ** 20

/** The response to one HTTP request: plain JSON when one answer is all, and otherwise an event stream. */
export class Reply {
  readonly canStream: boolean
  readonly #canJson: boolean

  constructor(
    request: IncomingMessage,
    readonly response: ServerResponse,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    const accept = request.headers.accept ?? '*/*'
    this.canStream = accept.includes('text/event-stream')
    this.#canJson = /application\/(?:json|\*)|\*\/\*/.test(accept)
    if (!this.canStream && !this.#canJson)
      throw new HttpRefusal(406, 'Accept application/json and text/event-stream.')
  }

  /** For a request that was accepted: the first sign of life fixes the status at 200. */
  keepAlive(): void {
    if (!this.canStream) return
    const timer = setInterval(() => this.#write(': waiting\n\n'), KEEP_ALIVE_MS).unref()
    this.response.on('close', () => clearInterval(timer))
  }

  get isOpen(): boolean {
    return !this.response.writableEnded && !this.response.destroyed
  }

  openStream(): void {
    this.#write(': open\n\n')
  }

  /** Sends a message and stays open. Tells whether it could. */
  event(line: Buffer): boolean {
    if (!this.canStream || !this.isOpen) return false
    const json = line.subarray(0, -1)
    this.#write(
      'event: message\ndata: ',
      json.includes('\r') ? json.toString().replaceAll('\r', ' ') : json,
      '\n\n',
    )
    return true
  }

  finish(line: Buffer, status = 200): void {
    if (!this.isOpen) return
    if (!this.response.headersSent && (this.#canJson || status !== 200))
      sendJson(this.response, status, line, this.headers)
    else if (this.event(line)) this.response.end()
  }

  /** For a notification or a reply. Left to itself, Node sends an empty body as a length of 0, and not in chunks. */
  accept(): void {
    this.response.statusCode = 202
    this.response.end()
  }

  /** Ends with no answer, as after a cancellation. */
  end(): void {
    if (!this.canStream) return void this.accept()
    this.openStream()
    this.response.end()
  }

  #write(...parts: (string | Buffer)[]): void {
    const { response } = this
    if (response.writableLength > MAX_UNREAD_BYTES) response.destroy()
    if (!this.isOpen) return
    if (!response.headersSent) {
      response.writeHead(200, {
        ...this.headers,
        'content-type': 'text/event-stream',
        'cache-control': 'no-cache',
        'x-accel-buffering': 'no',
      })
    }
    for (const part of parts) response.write(part)
  }
}
