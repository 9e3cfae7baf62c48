import { firstSentence } from '../catalog/text.ts'
import { oneLine } from '../support/text.ts'
import type { SearchableServer } from './types.ts'

const MAX_LENGTH = 120
const MAX_STATEMENT_LENGTH = 80
const MAX_TOOLS = 500
const ORDERS = /\b(?:instructions|must|never|always|important)\b/i
/** In the tool names of any server, so they tell none apart. */
const COMMON = new Set(
  `a add all an and api by create delete for from get in list mcp new of on or patch post remove retrieve server
  is set the this to tool update with`.split(/\s+/),
)

/** One line on what a server is for: its own words if it has any, then the subjects of its tools. */
export function serverTopic(server: SearchableServer): string {
  const statement = statementOf(server)
  const said = new Set(wordsOf(`${server.name} ${statement}`).map(singular))
  let line = statement
  let separator = statement === '' ? '' : '; '
  for (const subject of subjectsOf(server)) {
    if (said.has(singular(subject))) continue
    if (line.length + separator.length + subject.length > MAX_LENGTH) break
    line += separator + subject
    separator = ', '
  }
  if (line !== '') return line
  const names = server.tools.slice(0, MAX_TOOLS).map((tool) => tool.name)
  return oneLine(names.join(', '), MAX_LENGTH) || 'no tools'
}

/** `about` is often only the package's name, and `instructions` often orders for the model. */
function statementOf({ name, about, instructions, tools }: SearchableServer): string {
  const own = new Set(wordsOf(name))
  for (const text of [about, instructions, tools.length === 1 ? tools[0]?.description : '']) {
    const prose = (typeof text === 'string' ? text : '').slice(0, 2000).replace(/^#.*$/gm, '').trim()
    const sentence = oneLine(firstSentence(prose), MAX_STATEMENT_LENGTH).replace(/[.。]$/, '')
    if (ORDERS.test(sentence)) continue
    const telling = wordsOf(sentence).filter((word) => !own.has(word) && !COMMON.has(word))
    if (telling.length >= 3 || /\p{Script=Han}{4}/u.test(sentence)) return sentence
  }
  return ''
}

/** The words of the tools' names, most used first. */
function subjectsOf({ tools }: SearchableServer): string[] {
  const subjects = new Map<string, { word: string; count: number }>()
  for (const tool of tools.slice(0, MAX_TOOLS)) {
    for (const word of wordsOf(tool.name.slice(0, 200))) {
      if (COMMON.has(word) || word.length > 30) continue
      const subject = subjects.get(singular(word)) ?? { word, count: 0 }
      subject.count++
      subjects.set(singular(word), subject)
    }
  }
  return [...subjects.values()].sort((a, b) => b.count - a.count).map(({ word }) => word)
}

function wordsOf(text: string): string[] {
  return (
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/\p{L}[\p{L}\p{N}]+/gu) ?? []
  )
}

function singular(word: string): string {
  return word.replace(/ies$/, 'y').replace(/s$/, '')
}
