import type { Readable, Writable } from 'node:stream'
import type { StdioLaunch } from '../config/types.ts'
import { ServerProcess } from '../transport/process/server-process.ts'
import type { LaunchContext, Transport } from '../transport/transport.ts'
import { exitOnSignals } from './signals.ts'

/** A paused stdin hides the client's EOF, so a server that reads slowly gets some slack first. */
const MAX_UNREAD_BYTES = 8 * 2 ** 20
const PARENT = process.ppid

exitOnSignals()
setInterval(() => {
  if (process.stdin.isPaused() && process.ppid !== PARENT) process.emit('SIGHUP')
}, 1000).unref()
// A client that has closed our stderr still wants its answers.
process.stderr.on('error', () => {})

/** Starts the wrapped server. Each side is read only as fast as the other takes it. */
export async function startWrapped(launch: StdioLaunch, context: LaunchContext): Promise<Transport> {
  const server = await ServerProcess.start(launch, {
    ...context,
    echo: (line) => process.stderr.write(`${line}\n`),
  })
  return {
    ended: server.ended,
    send(line) {
      server.send(line)
      if (server.stdin.writableLength > MAX_UNREAD_BYTES) pauseUntilDrained(process.stdin, server.stdin)
    },
    read: ({ deliver }) =>
      server.read({
        deliver(line) {
          deliver(line)
          pauseUntilDrained(server.stdout, process.stdout)
        },
      }),
    noteStray: (line) => server.noteStray(line),
    lastOutput: () => server.lastOutput(),
    stop: () => server.stop(),
  }
}

function pauseUntilDrained(source: Readable, sink: Writable): void {
  if (!sink.writableNeedDrain || source.isPaused()) return
  const resume = (): void => {
    sink.off('drain', resume).off('close', resume)
    source.resume()
  }
  source.pause()
  sink.on('drain', resume).on('close', resume)
}
