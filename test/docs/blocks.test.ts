import { test } from '../support/dsh-test.ts'
import { describe, expect } from '../support/test.ts'
import { type Block, blocksOf, PAGES } from './pages.ts'
import { Reader } from './reader.ts'
import { ruleFor } from './rules.ts'
import { linesOf, runElsewhere, runShell } from './shell.ts'

// To teach this test a new kind of block, add to RULES in rules.ts. For a new command, see shell.ts.

/** A block that a translation or another page repeats is tested once. */
const blocks = new Map<string, Block>()
for (const block of PAGES.flatMap(blocksOf)) {
  const key = JSON.stringify([block.language, block.language === 'sh' ? linesOf(block.text) : block.text])
  if (!blocks.has(key)) blocks.set(key, block)
}

describe('each code block of the docs', () => {
  for (const block of blocks.values()) {
    const rule = ruleFor(block)
    const lines = block.language === 'sh' ? linesOf(block.text) : []
    const notes = lines.flatMap((line) => (runElsewhere(line) ? ` (${line}: ${runElsewhere(line)})` : []))
    const start = block.text.replace(/\s+/g, ' ').slice(0, 50)
    const name = `${block.page}: "${start}" ${rule?.does ?? 'is known'}${notes.join('')}`
    if (rule && !rule.run) {
      test.skip(name)
      continue
    }
    test(name, { timeout: 180_000 }, async ({ w }) => {
      if (!rule?.run) throw new Error(`No rule in test/docs/rules.ts fits this block:\n${block.text}`)
      await rule.run(block.text, await Reader.in(w))
    })
  }
})

test('an unknown block, an unknown command and a wrong flag all fail', async ({ w }) => {
  const reader = await Reader.in(w)
  expect(ruleFor({ page: 'new.md', language: '', text: 'lazy-mcp status' })).toBeUndefined()
  await expect(runShell('brew install lazy-mcp', reader)).rejects.toThrow('No rule')
  await expect(runShell('lazy-mcp status --wrong', reader)).rejects.toThrow('exited with 2')
})
