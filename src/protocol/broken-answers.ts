// Recognises what is left of an answer that is not JSON: cut, printed by Python, or with a log line in its middle.
import type { Id } from './envelope.ts'
import { isLabel } from './salvage.ts'

export interface BrokenAnswer {
  text: string
  /** Undefined if that part is lost. */
  id?: Id
  isLabelled: boolean
}

const key = (names: string): string => String.raw`\s*["'](?:${names})["']\s*:\s*`
const VERSION = `${key('jsonrpc')}["']?[\\d.]+["']?\\s*`
const ID = String.raw`${key('id')}(?:["']([^"'\\]{0,200})["']|(\d+)|null|None)\s*`
const OUTCOME = key('result|error')
const HEAD = new RegExp(`\\{(?:${VERSION},(?:${ID},)?|${ID},${VERSION},)${OUTCOME}`, 'g')
/** The TypeScript SDK writes the id last. */
const TAIL = new RegExp(`,${VERSION},${ID}\\}`, 'g')
const BARE_HEAD = /\{"result":\{"(?:content|contents|tools|messages)":/
const REQUEST = /["']method["']\s*:/

export function brokenAnswersIn(text: string): BrokenAnswer[] {
  const from = (at: number, id?: Id): BrokenAnswer => ({
    text: text.slice(at, at + 65_536),
    id,
    isLabelled: isLabel(text.slice(Math.max(0, at - 20), at)),
  })
  const heads = firstOf(text, HEAD).map((match) => from(match.index, idIn(match)))
  const start = BARE_HEAD.exec(text)?.index
  const tails = REQUEST.test(text) ? [] : firstOf(text, TAIL)
  const ended = tails.map((match) => from(start ?? text.lastIndexOf('\n', match.index) + 1, idIn(match)))
  const found = [...heads, ...ended]
  return found.length > 0 || start === undefined ? found : [from(start)]
}

function idIn([, ...groups]: RegExpMatchArray): Id | undefined {
  const at = groups.findIndex((group) => group !== undefined)
  return at < 0 ? undefined : at % 2 === 0 ? groups[at] : Number(groups[at])
}

/** Those of a flood would tell no more. */
function firstOf(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = []
  for (const match of text.matchAll(pattern)) if (matches.push(match) === 100) break
  return matches
}
