import { expect, it, onTestFinished, vi } from 'vitest'
import { searchByRegex } from '../../src/search/regex.ts'

const inputSchema = { type: 'object' }
const tools = [
  { name: 'open', description: 'Read a FILE.', inputSchema },
  { name: 'read_file', inputSchema },
  { name: 'long', description: `${'a'.repeat(3000)}!`, inputSchema },
]

function names(pattern: string): string[] {
  return searchByRegex([{ name: 'disk', tools }], pattern).map((hit) => hit.tool.name)
}

it('puts name matches before description matches, ignoring case', () => {
  expect(names('File')).toEqual(['read_file', 'open'])
})

it('anchors on the raw name and on the qualified one', () => {
  expect(names('^open$')).toEqual(['open'])
  expect(names('^disk__r')).toEqual(['read_file'])
})

it('finishes a pattern that would make a backtracking engine hang', () => {
  expect(names('^(a|aa)+$')).toEqual([])
})

it('says what to do about a pattern that it cannot take', () => {
  expect(() => names('(?=a)')).toThrow(/not valid.*no lookaround/)
  expect(() => names('*file')).toThrow(/not valid.*search by words/)
  expect(() => names('a'.repeat(257))).toThrow(/257 characters and the limit is 256/)
  expect(() => names('.{900}'.repeat(10))).toThrow(/repeats too much/)
})

it('gives up on a search that has used its time', () => {
  let now = 0
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 600))
  onTestFinished(() => clock.mockRestore())
  expect(() => names('file')).toThrow(/too slow.*Simplify/)
})
