import { stem } from 'porter2'

/** Words that the stemmer would merge with an unrelated one: marketing with market, animal with anime. */
const KEPT = `
  accessibility accounting animal anime authorize authorization capital collection community customer dating
  directions engineering experiment fitness important integral listing localize localization marketing meeting
  organic organization parking personality physics politics positive presentation production productivity
  rating securities setting shipping training transition university`

/** Forms that the stemmer does not bring together, as `form:base`. */
const IRREGULAR = `
  analyse:analyze analyses:analysis analysed:analyze analysing:analyze bought:buy broke:broken built:build
  children:child chose:choose chosen:choose communities:community drew:draw drawn:draw found:find gave:give
  got:get indices:index made:make paid:pay ran:run sent:send shown:show sold:sell spent:spend taken:take
  told:tell took:take universities:university written:write wrote:write creation:create deletion:delete`

const EXCEPTIONS = new Map<string, string>()
for (const word of KEPT.trim().split(/\s+/)) EXCEPTIONS.set(word, word).set(`${word}s`, word)
for (const pair of IRREGULAR.trim().split(/\s+/)) {
  const [form = '', base = ''] = pair.split(':')
  EXCEPTIONS.set(form, EXCEPTIONS.get(base) ?? stem(base))
}

/** The stem of a lower-case word. Anything but English is left as it is. */
export function stemOf(word: string): string {
  const exception = EXCEPTIONS.get(word)
  if (exception !== undefined) return exception
  // Plural acronyms: the stemmer keeps the s of a word without a vowel.
  if (/^[b-df-hj-np-tv-xz]{2,4}s$/.test(word) && !/^(?:https|.*ss|dns|sms|tls|cms|gps|tts)$/.test(word)) {
    return word.slice(0, -1)
  }
  return /^[a-z]+$/.test(word) ? stem(word) : word
}
