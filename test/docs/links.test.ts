import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Slugger from 'github-slugger'
import { expect, test } from 'vitest'
import { ROOT } from '../support/paths.ts'
import { PAGES, tokensOf } from './pages.ts'

test.for(PAGES)('every relative link and anchor in %s leads somewhere', (page) => {
  const links = tokensOf(page).flatMap((token) => ('href' in token ? token.href : []))
  expect(links.filter((link) => !URL.canParse(link) && !leadsSomewhere(page, link))).toEqual([])
})

function leadsSomewhere(page: string, link: string) {
  const [path, anchor] = link.split('#').map(decodeURIComponent)
  const target = path ? join(dirname(page), path) : page
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
}

/** As GitHub makes them. */
function anchorsOf(page: string) {
  const slugger = new Slugger()
  const plain = (token): string => token.tokens?.map(plain).join('') ?? token.text
  return tokensOf(page).flatMap((token) => (token.type === 'heading' ? slugger.slug(plain(token)) : []))
}
