import { Converter } from 'opencc-js/t2cn'

// The build runs this file and bundles only its exports. Setting up the converter takes longer than a search.

const convert = Converter({ from: 'tw', to: 'cn' }) as (text: string) => string
const changes = new Map<string, string>()
for (let code = 0x3400; code <= 0x9fff; code++) {
  const character = String.fromCharCode(code)
  const simple = convert(character)
  if (simple !== character && simple.length === 1) changes.set(character, simple)
}
// 麼 becomes 么, so 么 must stay as it is for the two to meet.
for (const simple of [...changes.values()]) changes.delete(simple)

export const TRADITIONAL: string = [...changes.keys()].join('')
/** For each of `TRADITIONAL`, its simplified form. */
export const SIMPLIFIED: string = [...changes.values()].join('')
