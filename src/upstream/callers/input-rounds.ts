import { URL_ELICITATION_REQUIRED } from '../../protocol/error-codes.ts'
import { NoAnswer, RpcError } from '../../protocol/failures.ts'
import { messageOf } from '../../support/errors.ts'
import { asText, isObject, type JsonObject } from '../../support/json.ts'
import { oneLine } from '../../support/text.ts'
import { sleep } from '../../support/time.ts'
import type { InFlightCall } from './in-flight-call.ts'
import type { CallerRouter } from './router.ts'

const MAX_QUESTION_ROUNDS = 20
/** The wait before a round that has state and no question. */
const PACE_MS = 250

/** Sends a request, and sends it again with the answers for as long as a modern server requires input. */
export async function withInput(
  router: CallerRouter,
  call: InFlightCall,
  send: (input: JsonObject) => Promise<JsonObject>,
): Promise<JsonObject> {
  let result = await send({}).catch((error: unknown) => offerPages(router, call, error))
  for (let rounds = 0; result.resultType === 'input_required'; ) {
    const { inputRequests, requestState } = result
    const questions = isObject(inputRequests) ? Object.entries(inputRequests) : []
    if (questions.length === 0 && requestState === undefined)
      throw new NoAnswer('it required input, and asked for none', true)
    if (questions.length === 0) await sleep(PACE_MS)
    else if (++rounds > MAX_QUESTION_ROUNDS)
      throw new NoAnswer(`it still asked for input after ${MAX_QUESTION_ROUNDS} rounds`, true)
    const answers = await Promise.all(
      questions.map(async ([key, question]) => [key, await answer(router, call, question)]),
    )
    result = await send({
      ...(answers.length > 0 && { inputResponses: Object.fromEntries(answers) }),
      ...(requestState !== undefined && { requestState }),
    })
  }
  return result
}

async function answer(router: CallerRouter, call: InFlightCall, question: unknown): Promise<JsonObject> {
  const { method, params } = isObject(question) ? question : ({} as JsonObject)
  return router.askFor(call, asText(method), isObject(params) ? params : {}).catch((error: unknown) => {
    throw new NoAnswer(`it asked for input that it did not get (${oneLine(messageOf(error), 300)})`, true)
  })
}

/** A legacy server may refuse a request until the user has been to a page. */
async function offerPages(router: CallerRouter, call: InFlightCall, error: unknown): Promise<never> {
  const pages =
    error instanceof RpcError &&
    error.code === URL_ELICITATION_REQUIRED &&
    isObject(error.data) &&
    error.data.elicitations
  if (!pages) throw error
  for (const page of [pages].flat().slice(0, MAX_QUESTION_ROUNDS)) {
    const { action } = await answer(router, call, { method: 'elicitation/create', params: page })
    if (action !== 'accept') throw error
  }
  call.onNotice?.(
    '[The user has agreed to open the page that the server requires. Try again when they are done.]',
  )
  throw error
}
