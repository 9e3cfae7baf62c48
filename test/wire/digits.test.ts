import fc from 'fast-check'
import { parseExact, stringifyExact, toPlainValue } from '../../src/protocol/digits.ts'
import { expect, test } from '../support/test.ts'

test('any JSON with long integers comes out as it went in', () => {
  const digits = fc.bigInt({ min: -(2n ** 64n), max: 2n ** 64n }).map(String)
  const tricky = fc
    .array(fc.oneof(digits, fc.constantFrom('"', '\\', ':', ',', '[')))
    .map((parts) => JSON.stringify(parts.join('')))
  const { json } = fc.letrec<{ json: string }>((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      digits,
      tricky,
      fc.array(tie('json'), { maxLength: 4 }).map((items) => `[${items}]`),
      fc.tuple(tricky, tie('json')).map(([key, value]) => `{${key}:${value}}`),
    ),
  }))
  fc.assert(
    fc.property(json, (text) => stringifyExact(parseExact(`[${text}]`)) === `[${text}]`),
    { seed: 1, numRuns: 1000 },
  )
})

test('only a real progress report is spared', () => {
  const report = '{"method":"notifications/progress","params":{"progress":9007199254740993}}'
  expect(parseExact(report)).toEqual(JSON.parse(report))
  expect(stringifyExact(parseExact(`{"result":${report}}`))).toBe(`{"result":${report}}`)
})

test('ordinary numbers stay numbers, and a program gets a long integer as its digits', () => {
  const parsed = parseExact(
    '[0.30000000000000004, 9007199254740991, 9007199254740993, 0.1000000000000000055511]',
  )
  expect(toPlainValue(parsed)).toEqual([0.30000000000000004, 9007199254740991, '9007199254740993', 0.1])
})
