// Finds out, from one start to the next, which inherited variables and named files can change a server's lists.
import { sha256 } from './hash.ts'
import type { LaunchIdentity } from './identity.ts'
import { catalogFile, type Rules, type Start } from './store.ts'

const VALUES_THAT_PROVE = 3
const TAG_LENGTH = 4

export function tagsOf({ recipe, inherited, files }: LaunchIdentity): string[] {
  return [...inherited, ...files].map(
    ([name, value]) => `${name}=${sha256(`${recipe}${name}=${value}`).slice(0, TAG_LENGTH)}`,
  )
}

/**
 * Draws the lesson of one start. A variable is ignored once three of its values gave one listing.
 * If a catalog then proves wrong, each ignored variable that differed counts again, for good.
 */
export function learn(rules: Rules, starts: Start[], identity: LaunchIdentity, listing: string): Rules {
  const tags = tagsOf(identity)
  const file = catalogFile(identity, rules)
  const wrong = starts.find((start) => start.file === file && start.listing !== listing)?.tags
  const blamed = wrong ? tags.filter((tag) => !wrong.includes(tag)).map(nameIn) : []
  const counted = [...new Set([...rules.counted, ...blamed])]

  const agreeing = starts.flatMap((start) => (start.listing === listing ? (start.tags ?? []) : []))
  const valueCounts = new Map<string, number>()
  for (const name of [...new Set([...tags, ...agreeing])].map(nameIn)) {
    valueCounts.set(name, (valueCounts.get(name) ?? 0) + 1)
  }
  const proven = [...valueCounts].filter(([, count]) => count >= VALUES_THAT_PROVE).map(([name]) => name)
  return {
    ignored: [...new Set([...rules.ignored, ...proven])].filter((name) => !counted.includes(name)),
    counted,
  }
}

function nameIn(tag: string): string {
  return tag.slice(0, -TAG_LENGTH - 1)
}
