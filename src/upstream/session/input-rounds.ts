import { isInputRequiredResult, UrlElicitationRequiredError } from '@modelcontextprotocol/client'
import { messageOf } from '../../support/errors.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { oneLine } from '../../support/text.ts'
import { sleep } from '../../support/time.ts'
import type { Audience } from '../audience.ts'
import { NoAnswer } from '../failures.ts'
import type { Visit } from '../visit.ts'

const MAX_QUESTION_ROUNDS = 20
/** The wait before a round that has state and no question. */
const PACE_MS = 250

/**
 * Sends a request, and sends it again with the answers for as long as a modern server requires input.
 * The SDK can do that too, but does not tell its handlers which request a question belongs to.
 */
export async function withInput(
  audience: Audience,
  visit: Visit,
  send: (input: JsonObject) => Promise<JsonObject>,
): Promise<JsonObject> {
  let result = await send({}).catch((error: unknown) => offerPages(audience, visit, error))
  for (let rounds = 0; isInputRequiredResult(result); ) {
    const { inputRequests = {}, requestState } = result
    const questions = Object.entries(inputRequests)
    if (questions.length === 0) await sleep(PACE_MS)
    else if (++rounds > MAX_QUESTION_ROUNDS)
      throw new NoAnswer(`it still asked for input after ${MAX_QUESTION_ROUNDS} rounds`, true)
    const answers = await Promise.all(
      questions.map(async ([key, question]) => [key, await answer(audience, visit, question)]),
    )
    result = await send({
      ...(answers.length > 0 && { inputResponses: Object.fromEntries(answers) }),
      ...(requestState !== undefined && { requestState }),
    })
  }
  return result
}

async function answer(audience: Audience, visit: Visit, question: unknown): Promise<JsonObject> {
  const { method, params } = isObject(question) ? question : ({} as JsonObject)
  return audience.askFor(visit, String(method), isObject(params) ? params : {}).catch((error: unknown) => {
    throw new NoAnswer(`it asked for input that it did not get (${oneLine(messageOf(error), 300)})`, true)
  })
}

/** A legacy server may refuse a request until the user has been to a page. */
async function offerPages(audience: Audience, visit: Visit, error: unknown): Promise<never> {
  if (!(error instanceof UrlElicitationRequiredError)) throw error
  for (const page of [error.elicitations].flat().slice(0, MAX_QUESTION_ROUNDS)) {
    const { action } = await answer(audience, visit, { method: 'elicitation/create', params: page })
    if (action !== 'accept') throw error
  }
  visit.onNotice?.(
    '[The user has agreed to open the page that the server requires. Try again when they are done.]',
  )
  throw error
}
