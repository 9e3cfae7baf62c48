import { manyLines } from '../catalog/text.ts'
import type { JsonObject } from '../support/json.ts'
import { oneLine } from '../support/text.ts'
import type { Question } from '../upstream/callers/caller.ts'
import type { UserAnswer, UserQuestion } from './compat/host.ts'
import { type Field, fieldsOf, readField } from './form-fields.ts'

type Ask = (questions: UserQuestion[]) => Promise<UserAnswer[]>

const MAX_TRIES = 3
const MAX_FIELDS = 50

/** Puts an elicitation to the user as DSH questions, one for each field. */
export async function elicit({ server, params }: Question, ask: Ask): Promise<JsonObject> {
  const header = `MCP server "${server}"`
  const message = String(params.message ?? '')
  if (params.mode === 'url') return confirm(ask, { header, ...aboutPage(message, String(params.url)) })
  const fields = fieldsOf(params.requestedSchema)
  if (fields.length === 0) return confirm(ask, { header, question: 'Do you agree?', detail: asText(message) })
  if (fields.length > MAX_FIELDS) throw new Error(`its form is over the limit of ${MAX_FIELDS} fields`)

  const content = new Map<string, unknown>()
  let open: { field: Field; fault?: string }[] = fields.map((field) => ({ field }))
  for (let tries = 0; open.length > 0; tries++) {
    if (tries === MAX_TRIES) return { action: 'cancel' }
    const answers = await ask(
      open.map(({ field, fault }, at) => ({
        id: String(at),
        header,
        question: [fault, field.label, field.hint && `(${field.hint})`].filter(Boolean).join(' '),
        detail: asText([message, field.description].filter(Boolean).join('\n\n')),
        ...(field.choices && { options: [...field.choices.keys()].map((label) => ({ label })) }),
        ...(field.isList && { multiSelect: true }),
      })),
    )
    // Skipping every question is DSH's way of saying no. It must not send the defaults as the user's consent.
    if (answers.every(({ selected, custom }) => selected.length === 0 && !custom?.trim()))
      return { action: 'decline' }
    open = open.flatMap(({ field }, at) => {
      const { value, fault } = readField(
        field,
        answers.find(({ id }) => id === String(at)),
      )
      if (value !== undefined) content.set(field.name, value)
      return fault ? [{ field, fault }] : []
    })
  }
  return { action: 'accept', content: Object.fromEntries(content) }
}

async function confirm(ask: Ask, question: Omit<UserQuestion, 'id'>): Promise<JsonObject> {
  const [answer] = await ask([{ ...question, id: '0', options: [{ label: 'Yes' }, { label: 'No' }] }])
  if (!answer?.selected.includes('Yes')) return { action: 'decline' }
  return { action: 'accept' }
}

/** The user sees the whole address, and opens it by hand. */
function aboutPage(message: string, address: string): Pick<UserQuestion, 'question' | 'detail'> {
  const url = URL.canParse(address) ? new URL(address) : undefined
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:')
    throw new Error('its address is not that of a web page')
  return {
    question: `Will you open this page at ${oneLine(url.host)}?`,
    detail: asText(`${message}\n\n${url.href}`),
  }
}

/** DSH renders `detail` as Markdown, in which a server could hide a link or load an image. */
function asText(text: string): string {
  const plain = manyLines(text)
  const fence = '`'.repeat(
    (plain.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1,
  )
  return `${fence}text\n${plain}\n${fence}`
}
