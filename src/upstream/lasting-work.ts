import { type Envelope, fieldAt, paramsOf } from '../protocol/envelope.ts'
import { INVALID_PARAMS } from '../protocol/error-codes.ts'
import { asText, isObject, type JsonObject } from '../support/json.ts'
import { MAX_TIMER_MS } from '../support/time.ts'
import type { IdleRule } from './idle.ts'

/** How long a person may take to answer a question. The retry's `requestState` may be good in this process only. */
const INPUT_WAIT_MS = 15 * 60_000
const FINISHED = ['completed', 'failed', 'cancelled']

interface Hold {
  release(): void
  since: number
  timer?: NodeJS.Timeout
}

/** Keeps a server running for work that outlasts its request: tasks and open questions. */
export class LastingWork {
  readonly #holds = new Map<string, Hold>()

  constructor(private readonly idle: IdleRule) {}

  noteAnswer(request: Envelope, answer: Envelope): void {
    const params = paramsOf(request)
    const result = isObject(answer.body.result) ? answer.body.result : undefined
    if (params.inputResponses || params.requestState) this.#release(`input ${asText(params.requestState)}`)
    if (result?.resultType === 'input_required')
      this.#releaseAfter(this.#hold(`input ${asText(result.requestState)}`), INPUT_WAIT_MS)

    const created = result?.resultType === 'task' && !result.task ? result : result?.task
    if (isObject(created) && 'taskId' in created) {
      this.#hold(`task ${asText(created.taskId)}`)
      this.noteTaskStatus(created)
    }
    if (request.method?.startsWith('tasks/')) this.#noteTaskAnswer(request.method, params, answer, result)
  }

  /** A finished task is kept until its result is collected, or expires. */
  noteTaskStatus(task: JsonObject): void {
    const key = `task ${asText(task.taskId)}`
    const hold = this.#holds.get(key)
    const ttl = task.ttl ?? task.ttlMs
    if (!hold || !FINISHED.includes(asText(task.status))) return
    // In the modern era the status carries the result.
    if (task.status === 'cancelled' || 'result' in task || 'error' in task) this.#release(key)
    else if (typeof ttl === 'number') this.#releaseAfter(key, hold.since + ttl - performance.now())
  }

  #noteTaskAnswer(method: string, { taskId }: JsonObject, answer: Envelope, result?: JsonObject): void {
    // A refusal means that the task is gone.
    const isGone = fieldAt(answer, ['error', 'code']) === INVALID_PARAMS
    if (method === 'tasks/result' || (method === 'tasks/get' && isGone))
      this.#release(`task ${asText(taskId)}`)
    else if (result) this.noteTaskStatus(result)
  }

  #hold(key: string): string {
    if (!this.#holds.has(key))
      this.#holds.set(key, { release: this.idle.holdLasting(), since: performance.now() })
    return key
  }

  #releaseAfter(key: string, ms: number): void {
    const hold = this.#holds.get(key) as Hold
    clearTimeout(hold.timer)
    hold.timer = setTimeout(() => this.#release(key), Math.min(Math.max(0, ms), MAX_TIMER_MS)).unref()
  }

  #release(key: string): void {
    const hold = this.#holds.get(key)
    this.#holds.delete(key)
    clearTimeout(hold?.timer)
    hold?.release()
  }
}
