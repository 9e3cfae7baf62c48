import { existsSync, readFileSync, rmSync, statSync } from 'node:fs'
import fc from 'fast-check'
import { OutputGuard } from '../../src/gateway/output-guard.ts'
import { LAZY_MCP, realEntry } from '../support/paths.ts'
import { MODERN_META, textOf } from '../support/peer.ts'
import { expect, test } from '../support/test.ts'

const reply = (result: object) => ({ tool: 's__reply', args: { result } })

test('empty arguments are data', async ({ w }) => {
  const args = { id: 7, notes: '', zero: 0, no: false, nothing: null, list: [] }
  await (await w.serve([w.scripted('s')])).mcp({ tool: 'echo', args })
  expect(w.received('s', 'tools/call')[0].params.arguments).toEqual(args)
})

test('blocks, annotations, unknown fields, structure and the error flag arrive whole', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  const result = {
    content: [
      { type: 'text', text: 'see', annotations: { audience: ['user'] }, vendor: 1 },
      { type: 'image', mimeType: 'image/png', data: Buffer.alloc(300_000, 7).toString('base64') },
      { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' },
      { type: 'resource', resource: { uri: 'a://b', text: 'inside' } },
    ],
    structuredContent: { results: [1] },
    _meta: { trace: 'x' },
  }
  expect(await peer.mcp(reply(result))).toEqual(result)
  expect(await peer.mcp(reply({ ...result, isError: true }))).toEqual({ ...result, isError: true })
})

test('a structure with no text, or one that is not an object, is also given as text', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  expect(await peer.mcp(reply({ structuredContent: { a: 1 } }))).toEqual({
    content: [{ type: 'text', text: '{"a":1}' }],
    structuredContent: { a: 1 },
  })
  expect(await peer.mcp(reply({ content: [], structuredContent: [1] }))).toEqual({
    content: [{ type: 'text', text: '[1]' }],
  })
})

test('long numbers keep their digits in arguments, results and ids', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  const args =
    '{"id":9007199254740993,"low":-9223372036854775807,"price":0.12345678901234567890123,"text":"x:9007199254740993"}'
  peer.send(
    `{"jsonrpc":"2.0","id":9007199254740995,"method":"tools/call","params":{"name":"mcp","arguments":{"tool":"s__mirror","args":${args}}}}`,
  )
  await peer.answerTo(Number('9007199254740995'))
  expect(peer.lines.at(-1)).toContain(`"arguments":${args}`)
  expect(peer.lines.at(-1)).toContain('"id":9007199254740995')
})

test('a call refused for its arguments comes back with the signature', async ({ w }) => {
  const peer = await w.serve([realEntry('everything'), w.scripted('s')])
  expect(await peer.ask({ tool: 'everything__get-sum', args: { a: 'one' } })).toMatch(
    /Signature: everything__get-sum\(a.*b/,
  )
  expect(await peer.ask({ tool: 's__refuse', args: { code: -32602, message: 'no' } })).toContain(
    'Signature: s__refuse(',
  )
  expect(await peer.ask({ tool: 's__refuse', args: { code: -32000, message: 'disk full' } })).not.toContain(
    'Signature',
  )
})

test('long text is saved privately, can be read through mcp, and is deleted at the end', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  const whole = '一行字\n'.repeat(4500)
  let { content } = await peer.mcp({ tool: 's__big', args: { unit: '一行字\n', times: 4500 } })
  const path = / in (\S+) /.exec(content[1].text)![1]
  expect(readFileSync(path, 'utf8')).toBe(whole)
  expect(statSync(path).mode & 0o777).toBe(0o600)
  const pages = [content[0].text]
  while (content[1]) {
    content = (await peer.mcp(JSON.parse(/mcp\((.*?)\)/.exec(content[1].text)![1]))).content
    pages.push(content[0].text)
  }
  expect(pages).toHaveLength(3)
  expect(pages.join('')).toBe(whole)
  await peer.close()
  expect(existsSync(path)).toBe(false)
})

test('the rest stays readable when no file can be written', async ({ w }) => {
  const peer = await w.serve(
    { outputGuard: { maxBytes: 6 }, servers: [w.scripted('s')] },
    { env: { TMPDIR: w.path('missing') } },
  )
  const first = await peer.ask({ tool: 's__big', args: { unit: 'abcde', times: 2 } })
  expect(await peer.ask(JSON.parse(/mcp\((.*?)\)/.exec(first)![1]))).toBe('bcde')
})

test('with the guard off, an 11 MB result passes', async ({ w }) => {
  const peer = await w.serve({ outputGuard: false, servers: [w.scripted('s')] })
  expect(await peer.ask({ tool: 's__big', args: { unit: 'x', times: 11_000_000 } })).toHaveLength(11_000_000)
})

test('the pages of any text stay within the limits and add up to it', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '\n', 'é', '字', '😀'), minLength: 1, maxLength: 80 })
  fc.assert(
    fc.property(
      texts,
      fc.integer({ min: 4, max: 30 }),
      fc.integer({ min: 1, max: 5 }),
      (text, maxBytes, maxLines) => {
        const guard = new OutputGuard({ enabled: true, maxBytes, maxLines })
        let read = ''
        for (let blocks: any = guard.apply([{ type: 'text', text }]); blocks; ) {
          expect(Buffer.byteLength(blocks[0].text)).toBeLessThanOrEqual(maxBytes)
          expect(blocks[0].text.replace(/\n$/, '').split('\n').length).toBeLessThanOrEqual(maxLines)
          read += blocks[0].text
          const next = blocks[1] && JSON.parse(/mcp\((.*?)\)/.exec(blocks[1].text)![1])
          blocks = next && guard.page(next.more, next.offset)
        }
        guard.close()
        expect(read).toBe(text)
      },
    ),
    { seed: 1 },
  )
})

test('a modern client reaches a legacy server, and a probing one can fall back', async ({ w }) => {
  const command = [...LAZY_MCP, 'serve', '--config', w.config([w.scripted('s')])]
  const modern = w.peer(command)
  expect(
    (await modern.request('server/discover', { _meta: MODERN_META })).result.supportedVersions,
  ).toContain('2026-07-28')
  expect((await modern.request('tools/list', { _meta: MODERN_META })).result).toMatchObject({
    resultType: 'complete',
    ttlMs: 0,
    tools: [{ name: 'mcp' }],
  })
  const { result } = await modern.request('tools/call', {
    _meta: MODERN_META,
    name: 'mcp',
    arguments: { tool: 'echo' },
  })
  expect([result.resultType, textOf(result)]).toEqual(['complete', '{}'])

  const probing = w.peer(command)
  await probing.request('server/discover', { _meta: MODERN_META })
  expect((await probing.initialize({}, '2025-06-18')).result.protocolVersion).toBe('2025-06-18')
  expect(await probing.ask({ tool: 'echo' })).toBe('{}')
})

test('garbage from the client is refused, and the session goes on', async ({ w }) => {
  const peer = await w.serve([])
  peer.send('not json')
  expect((await peer.answerTo(null)).error.code).toBe(-32700)
  await expect(peer.call('s__echo')).rejects.toThrow('Call the tool "mcp"')
  expect(await peer.toolNames()).toEqual(['mcp'])
})

test('a page may start inside a character, and a text whose file was swept is reported gone', () => {
  const guard = new OutputGuard({ enabled: true, maxBytes: 8, maxLines: 9 })
  const [, notice]: any[] = guard.apply([{ type: 'text', text: '😀😁😂😃😄' }])
  const { more } = JSON.parse(/mcp\((.*?)\)/.exec(notice.text)![1])
  expect(textOf({ content: guard.page(more, 7) })).toMatch(/^😁😂\n\[Cut: this is bytes 4 to 12 of 20\./)
  rmSync(/ in (\S+) /.exec(notice.text)![1])
  expect(() => guard.page(more, 8)).toThrow('There is no saved output')
  guard.close()
})
