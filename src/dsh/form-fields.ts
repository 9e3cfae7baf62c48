import { parseExact, stringifyExact } from '../protocol/digits.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import { oneLine } from '../support/text.ts'
import type { UserAnswer } from './compat/host.ts'

/** One property of an elicitation's flat schema. */
export interface Field {
  name: string
  label: string
  hint: string
  description?: string
  /** The values to pick from, by label. */
  choices?: Map<string, unknown>
  isList: boolean
  isRequired: boolean
  schema: JsonObject
}

const FORMATS: Record<string, [example: string, fits: (text: string) => boolean]> = {
  email: ['name@example.com', (text) => /^[^\s@]+@[^\s@]+$/.test(text)],
  uri: ['https://example.com', (text) => URL.canParse(text)],
  date: ['2030-12-31', (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text))],
  'date-time': ['2030-12-31T23:59:00Z', (text) => /^[\d-]{10}T[\d:.]{8,}(?:Z|[-+]\d\d:\d\d)$/i.test(text)],
}

export function fieldsOf(form: unknown): Field[] {
  if (!isObject(form) || !isObject(form.properties)) return []
  return Object.entries(form.properties).map(([name, raw]) => {
    const schema = isObject(raw) ? raw : {}
    const isList = schema.type === 'array'
    const isRequired = Array.isArray(form.required) && form.required.includes(name)
    const fallback =
      schema.default === undefined ? !isRequired && 'optional' : `default ${stringifyExact(schema.default)}`
    return {
      name,
      label: oneLine(typeof schema.title === 'string' ? schema.title : name, 200),
      hint: oneLine(fallback || '', 200),
      description: typeof schema.description === 'string' ? schema.description : undefined,
      choices: choicesOf(isList && isObject(schema.items) ? schema.items : schema),
      isList,
      isRequired,
      schema,
    }
  })
}

/** Gives the value, or what is wrong with the answer, or neither for a field that may be left out. */
export function readField(field: Field, answer: UserAnswer | undefined): { value?: unknown; fault?: string } {
  const { choices, isList, schema } = field
  const texts = [...(answer?.selected ?? []), answer?.custom?.trim() ?? ''].filter(Boolean)
  const [text] = texts
  if (text === undefined)
    return field.isRequired && schema.default === undefined ? { fault: 'This is required.' } : {}
  if (choices) {
    const values = texts.map(
      (one) => choices.get(one) ?? [...choices].find(([label]) => isAlike(label, one))?.[1],
    )
    if (values.includes(undefined)) return { fault: 'Pick from the options.' }
    return isList
      ? within(values, values.length, schema.minItems, schema.maxItems, 'The number of picks')
      : { value: values[0] }
  }
  if (schema.type === 'number' || schema.type === 'integer') {
    if (!/^-?(?:0|[1-9]\d*)$/.test(text) && (schema.type === 'integer' || !Number.isFinite(Number(text))))
      return { fault: schema.type === 'integer' ? 'Give a whole number.' : 'Give a number.' }
    const [value] = schema.type === 'integer' ? (parseExact(`[${text}]`) as unknown[]) : [Number(text)]
    return within(value, Number(text), schema.minimum, schema.maximum, 'The number')
  }
  const [example, fits] = Object.hasOwn(FORMATS, String(schema.format))
    ? (FORMATS[String(schema.format)] ?? [])
    : []
  if (fits && !fits(text)) return { fault: `Write it like ${example}.` }
  return within(isList ? texts : text, [...text].length, schema.minLength, schema.maxLength, 'The length')
}

function choicesOf(schema: JsonObject): Map<string, unknown> | undefined {
  const titled = schema.oneOf ?? schema.anyOf
  const names = Array.isArray(schema.enumNames) ? schema.enumNames : []
  let pairs: [title: unknown, value: unknown][] = []
  if (schema.type === 'boolean')
    pairs = [
      ['Yes', true],
      ['No', false],
    ]
  else if (Array.isArray(schema.enum)) pairs = schema.enum.map((value, at) => [names[at], value])
  else if (Array.isArray(titled)) pairs = titled.filter(isObject).map((one) => [one.title, one.const])
  const choices = new Map<string, unknown>()
  for (const [title, value] of pairs) {
    // DSH answers with labels, so no two may be the same.
    const label = oneLine(String(title ?? value), 200)
    choices.set(!label || choices.has(label) ? `${label} (${choices.size + 1})` : label, value)
  }
  return choices.size > 0 ? choices : undefined
}

function within(
  value: unknown,
  size: number,
  min: unknown,
  max: unknown,
  what: string,
): { value?: unknown; fault?: string } {
  if (typeof min === 'number' && size < min) return { fault: `${what} must be at least ${min}.` }
  if (typeof max === 'number' && size > max) return { fault: `${what} must be at most ${max}.` }
  return { value }
}

function isAlike(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase()
}
