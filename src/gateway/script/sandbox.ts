// Runs a script on a thread of its own, which is ended if the script harms it.
import { MessageChannel, Worker } from 'node:worker_threads'
import { codeOf, messageOf } from '../../support/errors.ts'
import { LIMITS } from './limits.ts'
import type { Ending, FromSandbox, Reply, ToSandbox } from './messages.ts'

/** The name of the built worker.ts, beside this module. */
declare const SCRIPT_WORKER: string

export interface ScriptHost {
  /** It never rejects. */
  call(name: string, args: string, line?: number): Promise<Reply>
  saved(id: string): Reply
  log(text: string): void
  /** Ends the script, with its reason as the error. */
  signal: AbortSignal
}

/** Of all callers. One more is refused, since those that run may be waiting for a person. */
const SCRIPTS_AT_ONCE = 32
const KEEP_THREAD_MS = 120_000
/** The sandbox keeps the time limit itself, except within one long built-in call, such as of a regular expression. */
const STUCK_SECONDS = LIMITS.computeMs / 1000 + 2

let running = 0
let spare: { worker: Worker; timer: NodeJS.Timeout } | undefined

export function runInSandbox(source: string, host: ScriptHost): Promise<Ending> {
  if (running >= SCRIPTS_AT_ONCE)
    throw new Error(
      `${SCRIPTS_AT_ONCE} scripts are running already, which is the limit, so nothing ran. Try again shortly.`,
    )
  const worker = takeWorker()
  const { port1, port2: port } = new MessageChannel()
  const [ready, stretch] = [sharedNumber(), sharedNumber()]
  let isOver = false
  running++
  return new Promise((resolve) => {
    const finish = ({ value, error }: Ending, isReusable = false): void => {
      isOver = true
      running--
      clearInterval(watchdog)
      host.signal.removeEventListener('abort', abort)
      worker.off('message', take).off('error', crash)
      port1.close()
      release(worker, isReusable)
      resolve({ value, error })
    }
    const abort = (): void => finish({ error: host.signal.reason })
    const crash = (error: unknown): void => finish({ error: { message: whyCrashed(error) } })
    let seen = { stretch: 0, seconds: 0 }
    const watchdog = setInterval(() => {
      const now = Atomics.load(stretch, 0)
      seen = { stretch: now, seconds: now !== 0 && now === seen.stretch ? seen.seconds + 1 : 1 }
      if (seen.seconds > STUCK_SECONDS)
        finish({ error: { message: `it ran for over ${LIMITS.computeMs / 1000} s in one operation` } })
    }, 1000)
    const take = (message: FromSandbox): void => {
      switch (message.kind) {
        case 'call':
          return void host.call(message.name, message.args, message.line).then((reply) => {
            if (!isOver) worker.postMessage({ kind: 'reply', id: message.id, ...reply } satisfies ToSandbox)
          })
        case 'saved':
          port1.postMessage(host.saved(message.id))
          Atomics.store(ready, 0, 1)
          return void Atomics.notify(ready, 0)
        case 'log':
          return void host.log(message.text)
        case 'end':
          return void finish(message, message.isReusable)
      }
    }
    host.signal.addEventListener('abort', abort)
    worker.on('message', take).on('error', crash)
    worker.postMessage({ kind: 'run', source, port, ready, stretch } satisfies ToSandbox, [port])
  })
}

function sharedNumber(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4))
}

function takeWorker(): Worker {
  clearTimeout(spare?.timer)
  const worker = spare?.worker ?? newWorker()
  spare = undefined
  worker.ref()
  return worker
}

function newWorker(): Worker {
  const worker = new Worker(new URL(SCRIPT_WORKER, import.meta.url), { env: {}, execArgv: [] })
  return worker.on('error', () => {
    if (spare?.worker === worker) spare = undefined
  })
}

function release(worker: Worker, isReusable: boolean): void {
  if (!isReusable || spare) return void worker.terminate()
  worker.unref()
  spare = { worker, timer: setTimeout(() => release(takeWorker(), false), KEEP_THREAD_MS).unref() }
}

function whyCrashed(error: unknown): string {
  return String(codeOf(error)).endsWith('MODULE_NOT_FOUND')
    ? 'lazy-mcp was upgraded or removed while it ran, so nothing ran. Restart its host'
    : `its sandbox failed (${messageOf(error)})`
}
