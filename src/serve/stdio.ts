import type { Gateway } from '../gateway/gateway.ts'
import { Batches } from '../protocol/batches.ts'
import { peek, toLine } from '../protocol/envelope.ts'
import { INVALID_REQUEST } from '../protocol/error-codes.ts'
import { MAX_MESSAGE_MIB, readLines } from '../protocol/lines.ts'
import { serveOverLines } from './line-transport.ts'

/** Serves the gateway on stdin and stdout. Resolves when the client has gone. */
export async function serveOnStdio(gateway: Gateway, onSent?: () => void): Promise<void> {
  const { stdin, stdout } = process
  const batches = new Batches(
    (line): boolean => served.receive(line),
    (line) => {
      stdout.write(line)
      onSent?.()
    },
  )
  const served = serveOverLines(gateway, batches.send)
  const error = { code: INVALID_REQUEST, message: `The message is over the limit of ${MAX_MESSAGE_MIB} MiB.` }
  readLines(stdin, {
    line: (line) => batches.receive(line),
    dropped: (head, tail) => stdout.write(toLine({ id: peek(head, tail).id ?? null, error })),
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
