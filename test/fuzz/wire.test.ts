import { once } from 'node:events'
import { Readable } from 'node:stream'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readPost } from '../../src/hub/post.ts'
import { brokenAnswersIn } from '../../src/protocol/broken-answers.ts'
import { parseExact, stringifyExact } from '../../src/protocol/digits.ts'
import { fieldAt, peek, readEnvelopes, withId } from '../../src/protocol/envelope.ts'
import { MAX_MESSAGE_MIB, readLines } from '../../src/protocol/lines.ts'
import { parseMessages } from '../../src/protocol/messages.ts'
import { findMessages } from '../../src/protocol/salvage.ts'
import { fieldsOf, itemsOf, joinFields } from '../../src/protocol/spans.ts'
import { HttpRefusal } from '../../src/serve/http/messages.ts'
import { runs, soup } from './support.ts'

const LONG = '12345678901234567890'
const PAD = 'x'.repeat(70_000)
const nearJson = soup(
  ...'{}[]",:\\ \t.-e01',
  LONG,
  '"id":',
  '"a"',
  '"a":',
  'null',
  '"jsonrpc":"2.0",',
  '"result":',
)
const text = fc.oneof(nearJson, fc.string({ unit: 'grapheme' }))
const json = fc
  .oneof(fc.jsonValue(), fc.dictionary(text, fc.array(text)))
  .map((v) => JSON.parse(JSON.stringify(v)))

function isValid(parse: (text: string) => unknown, text: string) {
  try {
    parse(text)
    return true
  } catch {
    return false
  }
}

test('parseExact takes what JSON.parse takes, and nothing else', () => {
  const inside = soup(...'.-e0,:', LONG, '"a"')
  const candidates = fc.oneof(
    nearJson,
    inside.map((it) => `[${it}]`),
    inside.map((it) => `{"a":0,${it}}`),
  )
  const examples: [string][] = [[`[0${LONG}]`], [`[${LONG}.1.1]`], [`{"a":0,${LONG}:0}`], [`[${LONG}.]`]]
  fc.assert(
    fc.property(candidates, (it) => isValid(parseExact, it) === isValid(JSON.parse, it)),
    { ...runs(2000), examples },
  )
})

test('a long number keeps its digits, whatever stands before it', () => {
  fc.assert(
    fc.property(text, fc.bigInt(-(10n ** 20n), 10n ** 20n), fc.nat(400), (before, number, spaces) => {
      const line = (gap: string) => `[${JSON.stringify(before)},${gap}${number}]`
      expect(stringifyExact(parseExact(line(' '.repeat(spaces))))).toBe(line(''))
    }),
    runs(500),
  )
})

test('spans cut valid JSON where JSON.parse does', () => {
  fc.assert(
    fc.property(fc.dictionary(text, json), fc.nat(2), (object, indent) => {
      const write = (value: unknown) => JSON.stringify(value, undefined, indent)
      expect(write(JSON.parse(joinFields(fieldsOf(write(object)))))).toBe(write(object))
      expect(itemsOf(write(Object.values(object))).map((item) => JSON.parse(item))).toEqual(
        Object.values(object),
      )
    }),
    runs(200),
  )
})

test('a message is routed alike at any size, with its fields in any order', () => {
  const order = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 })
  fc.assert(
    fc.property(
      fc.oneof(text, fc.nat()),
      json,
      order,
      fc.boolean(),
      fc.boolean(),
      (id, value, order, isLarge, isAnswer) => {
        const holder = isAnswer ? 'result' : 'params'
        const fields = [
          ['jsonrpc', '2.0'],
          ['id', id],
          [holder, { pad: isLarge ? PAD : '', value, id: 7 }],
          ['method', isAnswer ? undefined : 'm'],
        ]
        const message = Object.fromEntries(order.map((at) => fields[at]))
        const line = Buffer.from(`${JSON.stringify(message)}\n`)
        for (const envelope of [readEnvelopes(line).envelopes[0], readPost(line).messages[0]]) {
          expect([envelope.id, envelope.method]).toEqual([id, message.method])
          expect(stringifyExact(fieldAt(envelope, [holder, 'value']))).toBe(JSON.stringify(value))
          expect(withId(envelope, 'é').bytes.toString().trim()).toBe(JSON.stringify({ ...message, id: 'é' }))
        }
      },
    ),
    runs(200),
  )
})

test('no reader throws on a broken line, small or large', () => {
  const frames = fc.constantFrom(
    '@',
    '{"id":@,"result":{}}',
    '{"result":{},"id":@}',
    `{"jsonrpc":"2.0","id":1,"result":{"pad":"${PAD}",@},@}`,
    `{"jsonrpc":"2.0","id":1,"method":"m","params":{"pad":"${PAD}","_meta":@}}`,
  )
  fc.assert(
    fc.property(frames, fc.oneof(nearJson, fc.constantFrom('007', '"\t"', '"\\x":1')), (frame, part) => {
      const line = Buffer.from(`${frame.replaceAll('@', () => part)}\n`)
      findMessages(String(line)).others.map(brokenAnswersIn)
      peek(line, line.subarray(-512))
      parseMessages(line.toString())
      for (const envelope of readEnvelopes(line).envelopes) {
        withId(envelope, 2).bytes
        fieldAt(envelope, ['params', '_meta'])
      }
      try {
        for (const { bytes } of readPost(line).messages)
          expect(JSON.parse(bytes.toString()).jsonrpc).toBe('2.0')
      } catch (error) {
        expect(error).toBeInstanceOf(HttpRefusal)
      }
    }),
    runs(1000),
  )
})

async function read(chunks: Buffer[]) {
  const seen: unknown[] = []
  const stream = Readable.from(chunks)
  readLines(stream, {
    line: (bytes) => seen.push(bytes.toString()),
    dropped: (...ends) => seen.push(peek(...ends)),
  })
  await once(stream, 'end')
  return seen
}

test('lines are the same wherever the chunks end', () =>
  fc.assert(
    fc.asyncProperty(soup('\n', '\r\n', 'é', '😀', 'a'), fc.array(fc.nat(60)), async (all, cuts) => {
      const bytes = Buffer.from(all)
      const ends = [...cuts.sort((a, b) => a - b), bytes.length]
      const lines = bytes.toString().match(/[^\n]*\n|[^\n]+/g) ?? []
      expect(await read(ends.map((end, at) => bytes.subarray(ends[at - 1] ?? 0, end)))).toEqual(
        lines.map((line) => (line.endsWith('\n') ? line : `${line}\n`)),
      )
    }),
    runs(300),
  ))

test('an oversized line keeps its id when its first chunk is short', async () => {
  const filling = Array(MAX_MESSAGE_MIB).fill(Buffer.alloc(2 ** 20, 'x'))
  const chunks = [Buffer.from('{"i'), Buffer.from('d":5,"result":"'), ...filling, Buffer.from('"}\n')]
  expect(await read(chunks)).toEqual([{ id: 5, isAnswer: true }])
})
