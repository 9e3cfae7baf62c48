// Runs a script on a thread of its own, which is ended if the script harms it.
import { MessageChannel, Worker } from 'node:worker_threads'
import pLimit from 'p-limit'
import { codeOf, messageOf } from '../../support/errors.ts'
import { setDeadline } from '../../support/time.ts'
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

const SCRIPTS_AT_ONCE = 8
const KEEP_THREAD_MS = 120_000
/** The sandbox keeps the time limit itself, except within one long built-in call, such as of a regular expression. */
const STUCK_MS = LIMITS.computeMs + 2000

const limit = pLimit(SCRIPTS_AT_ONCE)
let spare: { worker: Worker; timer: NodeJS.Timeout } | undefined

export function runInSandbox(source: string, host: ScriptHost): Promise<Ending> {
  return limit(() => (host.signal.aborted ? { error: host.signal.reason } : run(source, host, takeWorker())))
}

function run(source: string, host: ScriptHost, worker: Worker): Promise<Ending> {
  const { port1, port2: port } = new MessageChannel()
  const ready = new Int32Array(new SharedArrayBuffer(4))
  const send = (message: ToSandbox): void => worker.postMessage(message, message.kind === 'run' ? [port] : [])
  const timers = new Set<NodeJS.Timeout>()
  let open = 0
  let isOver = false
  return new Promise((resolve) => {
    const finish = ({ value, error }: Ending, isReusable = false): void => {
      isOver = true
      stopWatching()
      for (const timer of timers) clearTimeout(timer)
      host.signal.removeEventListener('abort', abort)
      worker.off('message', take).off('error', crash)
      port1.close()
      release(worker, isReusable)
      resolve({ value, error })
    }
    const abort = (): void => finish({ error: host.signal.reason })
    const crash = (error: unknown): void => finish({ error: { message: whyCrashed(error) } })
    const watch = (): (() => void) =>
      setDeadline(STUCK_MS, () =>
        finish({ error: { message: `it ran for over ${LIMITS.computeMs / 1000} s in one operation` } }),
      )
    let stopWatching = watch()
    const serve = async (id: number, replying: Promise<Reply>): Promise<void> => {
      open++
      stopWatching()
      const reply = await replying
      if (isOver) return
      if (--open === 0) stopWatching = watch()
      send({ kind: 'reply', id, ...reply })
    }
    const take = (message: FromSandbox): void => {
      switch (message.kind) {
        case 'call':
          return void serve(message.id, host.call(message.name, message.args, message.line))
        case 'sleep':
          return void serve(message.id, new Promise((wake) => timers.add(setTimeout(wake, message.ms, {}))))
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
    send({ kind: 'run', source, port, ready })
  })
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
