import { Converter } from 'opencc-js/cn2t'
import { expect, it } from 'vitest'
import { Lexicon } from '../../src/search/lexicon.ts'
import { termsOf } from '../../src/search/text/terms.ts'
import { compileVocabulary } from '../../src/search/vocabulary/compile.ts'
import { VOCABULARY } from '../../src/search/vocabulary/index.ts'

const lines = VOCABULARY.flatMap((file) => file.split('\n')).filter((line) => /^[^#]/.test(line))

it('has only well-formed lines', () => {
  const entry = '[a-z0-9\\p{Script=Han}]+(?: [a-z0-9\\p{Script=Han}]+)*'
  const list = `${entry}(?:, ${entry})*`
  const form = new RegExp(`^${list}(?: < ${list})?(?: > ${list})?$`, 'u')
  expect(lines.filter((line) => !form.test(line))).toEqual([])
})

const lexicon = new Lexicon(compileVocabulary(VOCABULARY))
const chinese = lines.flatMap((line) => line.split(/[ ,]+/)).filter((word) => /^\p{Script=Han}+$/u.test(word))

it('spells Chinese as the text is spelt once simplified, or it could never match', () => {
  expect(chinese.filter((word) => termsOf(word, lexicon)[0] !== word)).toEqual([])
})

it('knows each Chinese word in traditional characters too', () => {
  const traditional = Converter({ from: 'cn', to: 'tw' }) as (text: string) => string
  const isKnown = (word: string) => {
    const [term] = termsOf(word, lexicon)
    return term.length === word.length && lexicon.has(term)
  }
  expect(chinese.map(traditional).filter((word) => !isKnown(word))).toEqual([])
})

it('trusts a translation over a synonym, and a synonym over a related thing', () => {
  const readings = new Lexicon(compileVocabulary(['boat, ship, 船 < canoe > harbor'])).alternatives('boat')
  const order = [...readings].sort(([, a], [, b]) => b - a).map(([term]) => term)
  expect(order).toEqual(['船', 'ship', 'harbor', 'cano'])
})

it('gives a wording all of its senses', () => {
  const readings = new Lexicon(compileVocabulary(['river < bank', 'money < bank'])).alternatives('bank')
  expect([...readings.keys()]).toEqual(['river', 'money'])
})
