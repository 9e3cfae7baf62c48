import { sha256 } from './hash.ts'
import type { LaunchIdentity } from './identity.ts'
import { catalogFile, type Launches } from './store.ts'

const VALUES_THAT_PROVE = 3
const STARTS_KEPT = 48
const TAG_LENGTH = 4

/**
 * Adds one start to what we know. A variable is ignored once three of its values gave one listing.
 * If a catalog then proves wrong, each ignored variable that differed counts again, for good.
 */
export function learn(known: Launches, identity: LaunchIdentity, listing: string): Launches {
  const words = identity.inherited.map(([name, value]) => ({
    name,
    word: `${encodeURIComponent(name)}=${sha256(`${identity.recipe}${name}=${value}`).slice(0, TAG_LENGTH)}`,
  }))
  const served = known.starts.find(({ file }) => file === catalogFile(identity, known))
  const blamed = served && served.listing !== listing ? words.filter(differsFrom(served.tags)) : []
  const counted = [...new Set([...known.counted, ...blamed.map(({ name }) => name)])]

  const seen = new Set(words.map(({ word }) => word))
  for (const start of known.starts) {
    if (start.listing === listing) for (const word of start.tags.split(' ')) seen.add(word)
  }
  const valueCounts = new Map<string, number>()
  for (const word of seen) {
    const name = decodeURIComponent(word.slice(0, -TAG_LENGTH - 1))
    valueCounts.set(name, (valueCounts.get(name) ?? 0) + 1)
  }
  const proven = [...valueCounts].filter(([, count]) => count >= VALUES_THAT_PROVE).map(([name]) => name)
  const ignored = [...new Set([...known.ignored, ...proven])].filter((name) => !counted.includes(name))

  const file = catalogFile(identity, { ...known, ignored })
  const start = { file, listing, tags: words.map(({ word }) => word).join(' ') }
  const starts = [...known.starts.filter((earlier) => earlier.file !== file), start].slice(-STARTS_KEPT)
  return { ignored, counted, starts }
}

function differsFrom(tags: string): (variable: { word: string }) => boolean {
  const words = new Set(tags.split(' '))
  return ({ word }) => !words.has(word)
}
