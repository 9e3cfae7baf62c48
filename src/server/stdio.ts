import type { Gateway } from '../gateway/gateway.ts'
import { type Id, peek, toLine } from '../wire/envelope.ts'
import { INVALID_REQUEST, PARSE_ERROR } from '../wire/error-codes.ts'
import { MAX_MESSAGE_MIB, readLines } from '../wire/lines.ts'
import { serveOverLines } from './line-transport.ts'

/** Serves the gateway on stdin and stdout. Resolves when the client has gone. */
export async function serveOnStdio(gateway: Gateway, onSent?: () => void): Promise<void> {
  const { stdin, stdout } = process
  const refuse = (id: Id, code: number, message: string): void =>
    void stdout.write(toLine({ id, error: { code, message } }))
  const served = serveOverLines(gateway, (line) => {
    stdout.write(line)
    onSent?.()
  })
  readLines(stdin, {
    line(line) {
      if (!served.receive(line) && line.toString().trim())
        refuse(null, PARSE_ERROR, 'Each line must be one JSON-RPC 2.0 message.')
    },
    dropped: (head, tail) =>
      refuse(
        peek(head, tail).id ?? null,
        INVALID_REQUEST,
        `The message is over the limit of ${MAX_MESSAGE_MIB} MiB.`,
      ),
  })
  await new Promise((resolve) => {
    // What came just before the end, and can be answered at once, still is.
    const end = (): void => void setImmediate(resolve)
    stdin.on('end', end).on('error', end)
    stdout.on('error', end)
  })
  stdin.destroy()
  served.end()
}
