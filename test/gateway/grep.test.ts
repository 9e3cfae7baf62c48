import { textOf } from '../support/peer.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

async function savedText(w: Workspace, text: string, structuredContent?: object) {
  const peer = await w.serve([w.scripted('s')])
  const opening = await peer.mcp({
    tool: 's__reply',
    args: { result: { content: [{ type: 'text', text }], structuredContent } },
  })
  const [, more] = /"more":"(\w+)"/.exec(textOf(opening))!
  return { peer, opening, more, grep: (grep: string, fields = {}) => peer.ask({ more, grep, ...fields }) }
}

test('a huge result opens with its size, shape and start, in 4 kB, and is searched on its one line', async ({
  w,
}) => {
  const rows = Array.from({ length: 40_000 }, (_, id) => ({
    id,
    note: id % 2 ? null : '备注',
    price: id === 31_337 ? '($9)' : 'free',
  }))
  const text = JSON.stringify({ rows })
  const { peer, opening, more, grep } = await savedText(w, text, { rows })
  expect(Buffer.byteLength(JSON.stringify(opening))).toBeLessThan(4096)
  expect(textOf(opening)).toMatch(
    /^\{"rows":\[\{"id":0,.*\n\[Cut: .* of 1\d{6}\. It is JSON: \{rows: \[40000 × \{id: number, note: /,
  )
  const offset = Buffer.byteLength(text.slice(0, text.indexOf('($9)')))
  for (const pattern of ['\\(\\$\\d\\)', '($9)', '($9'])
    expect(await grep(pattern)).toMatch(
      new RegExp(`^line 1, offset ${offset}: …[^\\n]*"id":31337[^\\n]*…\\n\\[1 match`),
    )
  expect((await peer.mcp({ more, offset, limit: 4 })).content[0].text).toBe('($9)')
  expect(await peer.ask({ more, search: 'nowhere' })).toMatch(/^\[0 matches/)
  expect(await peer.ask({ more, lines: 5 })).toContain('not "lines"')
  expect(await peer.ask({ script: `return saved('${more}').json.rows.length` })).toBe('40000')
})

test('the matches in a log come with their lines, a page at a time', async ({ w }) => {
  const line = (at: number) =>
    `${at % 1000 ? 'INFO' : 'ERROR'} request ${at} took some time, as the requests of this service do`
  const { peer, grep } = await savedText(
    w,
    Array.from({ length: 30_000 }, (_, at) => line(at + 1)).join('\n'),
  )
  const first = await grep('^error\\b')
  const rest = await peer.ask(JSON.parse(/The rest: mcp\((.*)\)\]/.exec(first)![1]))
  expect(first).toContain('[30 matches')
  expect(`${first}\n${rest}`.match(/^line .*/gm)!.map((found) => found.replace(/, offset \d+/, ''))).toEqual(
    Array.from({ length: 30 }, (_, at) => `line ${(at + 1) * 1000}: ${line((at + 1) * 1000)}`),
  )
  expect((await grep('error', { limit: 2 })).match(/^line/gm)).toHaveLength(2)
  expect(await grep('(?<=a)b')).toContain('no lookaround')
})

test('a pattern that would backtrack for ever ends, and a match on the edge of a piece is found', async ({
  w,
}) => {
  const { grep } = await savedText(w, `${'a'.repeat(16_380)}needle${'a'.repeat(200_000)}!`)
  expect(await grep('(a+)+b')).toMatch(/^\[0 matches/)
  for (const pattern of ['needle', 'ne+dle'])
    expect(await grep(pattern)).toMatch(/^line 1, offset 16380: .*\n\[1 match/)
  expect(await grep('a$')).toMatch(/^\[0 matches/)
})

test('beside a call, it gives only the matches in the result', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  const args = { result: { content: [{ type: 'text', text: `${'hay '.repeat(500)}needle` }] } }
  const answer = await peer.ask({ tool: 's__reply', args, grep: 'needle' })
  expect(answer).toMatch(/^line 1, offset 2000: …[hay ]+needle\n\[1 match.*\n\[The whole result: /)
  expect(await peer.ask({ more: /"more":"(\w+)"/.exec(answer)![1] })).toBe(args.result.content[0].text)
  expect(await peer.ask({ tool: 's__wipe', grep: '(?=a)' })).toContain('not valid')
  expect(w.received('s', 'tools/call')).toHaveLength(1)
})
