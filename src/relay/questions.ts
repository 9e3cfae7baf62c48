import { type Envelope, type Id, paramsOf, toLine, withField, withId } from '../wire/envelope.ts'

let asked = 0

/** One process's requests to the client. Each gets an id of ours, so a late reply cannot reach a later process. */
export class Questions {
  readonly #open = new Map<Id, { serverId: Id; release?: () => void }>()

  /** The line for the client. `release` is called when the question is over. */
  ask(request: Envelope, release?: () => void): Buffer {
    const id = asked++
    this.#open.set(id, { serverId: request.id as Id, release })
    return withId(request, id)
  }

  /** The line for the server, unless the reply is to no question of this process. */
  reply(answer: Envelope): Buffer | undefined {
    const question = this.#close(answer.id as Id)
    return question && withId(answer, question.serverId)
  }

  /** The server's cancellation, under the id that the client knows. */
  cancel(notification: Envelope): Buffer | undefined {
    const params = paramsOf(notification)
    const [id] = [...this.#open].find(([, { serverId }]) => serverId === params.requestId) ?? []
    if (id === undefined) return undefined
    this.#close(id)
    return withField(notification.bytes, ['params', 'requestId'], id)
  }

  /** The cancellation of each open question, once the process has gone. */
  withdrawAll(): Buffer[] {
    return [...this.#open.keys()].map((requestId) => {
      this.#close(requestId)
      return toLine({
        method: 'notifications/cancelled',
        params: { requestId, reason: 'The server has stopped.' },
      })
    })
  }

  #close(id: Id): { serverId: Id } | undefined {
    const question = this.#open.get(id)
    this.#open.delete(id)
    question?.release?.()
    return question
  }
}
