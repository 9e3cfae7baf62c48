import { expect, it } from 'vitest'
import { Lexicon } from '../../src/catalog/search/lexicon.ts'
import { termsOf } from '../../src/catalog/search/text/terms.ts'
import { compileVocabulary } from '../../src/catalog/search/vocabulary/compile.ts'
import { VOCABULARY } from '../../src/catalog/search/vocabulary/index.ts'

const lines = VOCABULARY.flatMap((file) => file.split('\n')).filter((line) => /^[^#]/.test(line))

it('has only well-formed lines', () => {
  const entry = '[a-z0-9\\p{Script=Han}]+(?: [a-z0-9\\p{Script=Han}]+)*'
  const list = `${entry}(?:, ${entry})*`
  const form = new RegExp(`^${list}(?: < ${list})?(?: > ${list})?$`, 'u')
  expect(lines.filter((line) => !form.test(line))).toEqual([])
})

it('spells Chinese as the text is spelt once simplified, or it could never match', () => {
  const lexicon = new Lexicon(compileVocabulary(VOCABULARY))
  const words = lines.flatMap((line) => line.split(/[ ,]+/)).filter((word) => /^\p{Script=Han}+$/u.test(word))
  expect(words.filter((word) => termsOf(word, lexicon)[0] !== word)).toEqual([])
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
