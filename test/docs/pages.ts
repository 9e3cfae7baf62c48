import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { marked, type Token } from 'marked'
import { ROOT } from '../support/paths.ts'

export interface Block {
  page: string
  language: string
  text: string
}

export const PAGES = [
  ...['README.md', 'README.zh.md'].filter((page) => existsSync(join(ROOT, page))),
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
]

/** Every token of a page, however deep in a list, quote or table. */
export function tokensOf(page: string) {
  const tokens: Token[] = []
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), 'utf8')), (token) => void tokens.push(token))
  return tokens
}

export function blocksOf(page: string): Block[] {
  return tokensOf(page).flatMap((token) =>
    token.type === 'code' ? { page, language: token.lang ?? '', text: token.text } : [],
  )
}
