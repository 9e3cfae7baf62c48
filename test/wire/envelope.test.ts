import fc from 'fast-check'
import { readEnvelopes, withId } from '../../src/protocol/envelope.ts'
import { fieldsOf, itemsOf } from '../../src/protocol/spans.ts'
import { expect, test } from '../support/test.ts'

const json = fc
  .jsonValue({ stringUnit: fc.constantFrom(...'"\\{}[],: aé字') })
  .map((value) => JSON.parse(JSON.stringify(value)))

test('the parts of any JSON are found, however it is spaced', () => {
  fc.assert(
    fc.property(fc.array(json), fc.nat(2), (items, indent) => {
      expect(itemsOf(JSON.stringify(items, null, indent)).map((item) => JSON.parse(item))).toEqual(items)
      const fields = fieldsOf(JSON.stringify({ ...items }, null, indent))
      expect([...fields.values()].map((item) => JSON.parse(item))).toEqual(items)
    }),
    { seed: 1 },
  )
})

test('a message is routed by its own id, whatever its size, field order and payload', () => {
  const id = fc.oneof(fc.integer(), fc.string({ unit: fc.constantFrom(...'"\\aé1') }))
  const order = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 })
  fc.assert(
    fc.property(id, json, order, fc.boolean(), fc.boolean(), (id, value, order, isLarge, isRequest) => {
      const payload = { id: 'decoy', value, pad: isLarge ? 'x'.repeat(70_000) : '', last: { a: 1, id: 5 } }
      const fields = [
        ['jsonrpc', '2.0'],
        ['id', id],
        [isRequest ? 'params' : 'result', payload],
        ['method', isRequest ? 'm' : undefined],
      ]
      const message = Object.fromEntries(order.map((at) => fields[at]))
      const [envelope] = readEnvelopes(Buffer.from(`${JSON.stringify(message)}\n`)).envelopes
      expect([envelope.id, envelope.method]).toEqual([id, message.method])
      expect(String(withId(envelope, 'new').bytes)).toBe(`${JSON.stringify({ ...message, id: 'new' })}\n`)
    }),
    { seed: 1, numRuns: 300 },
  )
})
