import { actions } from './actions.ts'
import { data } from './data.ts'
import { development } from './development.ts'
import { infrastructure } from './infrastructure.ts'
import { knowledge } from './knowledge.ts'
import { media } from './media.ts'
import { money } from './money.ts'
import { places } from './places.ts'
import { things } from './things.ts'
import { web } from './web.ts'
import { work } from './work.ts'

/**
 * One sense a line: `synonyms < wordings that imply them > related things`.
 * Commas separate English entries, and spaces separate Chinese ones. A wording may be on many lines.
 * `# name` starts a topic, which the lines below it are evidence for.
 */
export const VOCABULARY: readonly string[] = [
  actions,
  things,
  development,
  infrastructure,
  data,
  web,
  work,
  money,
  places,
  media,
  knowledge,
]
