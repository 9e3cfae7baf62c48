import { Ajv2020 } from 'ajv/dist/2020.js'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { hitLine, signature, summary } from '../../src/catalog/signature.ts'
import { parseExact, restoreDigits } from '../../src/protocol/digits.ts'

const string = { type: 'string' }
const number = { type: 'number' }
const UNSAFE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u

function signatureOf(schema: object): string {
  return signature({ name: 't', inputSchema: { type: 'object', ...schema } })
}

function manyFields(count: number, schema: unknown = string): Record<string, unknown> {
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [`field${at}`, schema]))
}

describe('signature', () => {
  it('puts required parameters first', () => {
    const properties = { mode: { enum: ['a', 'b'] }, path: string }
    expect(signatureOf({ properties, required: ['path'] })).toBe('(path: string, mode?: "a"|"b")')
    expect(signatureOf({})).toBe('()')
  })

  it.each([
    [{ type: 'array', items: string }, 'string[]'],
    [{ type: 'array', items: { anyOf: [string, number] } }, '(string|number)[]'],
    [{ prefixItems: [string, number] }, '[string, number]'],
    [{ type: ['string', 'null'] }, 'string|null'],
    [{ oneOf: [{ const: 1 }, { const: true }] }, '1|true'],
    [{ type: 'object', additionalProperties: number }, '{[key]: number}'],
    [{ properties: { a: string, b: number }, required: ['b'] }, '{b: number, a?: string}'],
    [{ allOf: [{ properties: { a: string } }, { properties: { b: number } }] }, '{a?: string, b?: number}'],
    [{ allOf: [{ $ref: '#/$defs/a~1b' }] }, 'number'],
    [{ $ref: '#/$defs/absent' }, 'any'],
    [{ $ref: '#/properties/x' }, 'any'],
    [{ $ref: '#' }, '{x: {x: object}}'],
    [true, 'any'],
    [{ anyOf: [number, { not: {} }, false] }, 'number'],
    [{ type: 'string', anyOf: [{ const: 'auto' }, { pattern: '^#' }] }, '"auto"|string'],
    [{ allOf: [string, { enum: ['a', 'b', 1] }] }, '"a"|"b"'],
    [{ $ref: '#/$defs/a~1b', type: 'integer' }, 'integer'],
    [{ type: 'array', items: string, anyOf: [{ type: 'array', minItems: 1 }] }, 'string[]'],
    [{ prefixItems: [string], items: number }, '[string, ...number[]]'],
    [{ items: [string], additionalItems: number }, '[string, ...number[]]'],
    [{ prefixItems: [string], items: false }, '[string]'],
    [
      { type: 'object', patternProperties: { '^x': string }, additionalProperties: number },
      '{[key]: string|number}',
    ],
    [{ type: 'string', nullable: true }, 'string|null'],
    [{ type: 'string', enum: [1, 2] }, '1|2'],
    [{ $ref: '#leaf', $defs: { leaf: { $anchor: 'leaf', ...string } } }, 'string'],
    [{ $ref: '#leaf', definitions: { leaf: { $id: '#leaf', ...string } } }, 'string'],
    [{ $id: 'Node', properties: { next: { $ref: 'Node' } } }, '{next?: {next?: object}}'],
  ])('writes %j as %s', (x, type) => {
    expect(signatureOf({ properties: { x }, required: ['x'], $defs: { 'a/b': number } })).toBe(`(x: ${type})`)
  })

  it('leaves null out only where it is the default, since elsewhere it may clear a value', () => {
    const anyOf = [string, { type: 'null' }]
    const properties = { x: { anyOf, default: null }, assignee: { anyOf } }
    expect(signatureOf({ properties })).toBe('(x?: string, assignee?: string|null)')
  })

  it.each([
    [{ properties: { a: { description: 'A' } }, allOf: [{ properties: { a: number } }] }, '(a?: number)'],
    [{ properties: { a: string, b: { not: {} } }, allOf: [{ properties: { a: false } }] }, '()'],
    [{ properties: { a: string }, anyOf: [{ properties: { a: { const: 'x' } } }, {}] }, '(a?: string)'],
    [{ anyOf: [{ properties: { a: string } }], oneOf: [{ required: ['b'] }] }, '(b: any, a?: string)'],
    [
      JSON.parse('{"if": {}, "then": {"properties": {"a": {"type": "string"}}, "required": ["a"]}}'),
      '(a?: string)',
    ],
    [{ additionalProperties: string }, '(…)'],
    [{ additionalProperties: true }, '()'],
  ])('reads the parameters of %j as %s', (schema, expected) => {
    expect(signatureOf(schema)).toBe(expected)
  })

  it.each([2, 30])('loses nothing to %i conditions, and offers the fields that they add', (count) => {
    const condition = (at: number) =>
      JSON.parse(`{"if": {}, "then": {"required": ["a"], "properties": {"v": {"const": ${at % 2}}}}}`)
    const allOf = [...Array.from({ length: count }, (_, at) => condition(at)), { properties: { a: string } }]
    expect(signatureOf({ allOf })).toBe('(a?: string, v?: 0|1)')
    expect(signatureOf({ properties: { x: { allOf }, y: number } })).toBe(
      '(x?: {a?: string, v?: 0|1}, y?: number)',
    )
  })

  it('writes a list that holds itself once, so that the other parameters keep their types', () => {
    const json = { $ref: '#/$defs/json' }
    const $defs = { json: { anyOf: [string, number, { type: 'array', items: { ...json } }] } }
    expect(signatureOf({ properties: { value: json, key: string }, $defs })).toBe(
      '(value?: string|number|(string|number|any[])[], key?: string)',
    )
  })

  it('keeps a long integer among the values of an integer', () => {
    const schema = parseExact('{"properties":{"id":{"type":"integer","enum":[1,12345678901234567890]}}}')
    expect(restoreDigits(signatureOf(schema as object))).toBe('(id?: 1|12345678901234567890)')
  })

  it('allows just the values that a validator does', () => {
    const samples = { string: 'a', integer: 1, number: 1.5, boolean: true, null: null }
    const typed = fc.subarray(Object.keys(samples), { minLength: 1 }).map((type) => ({ type }))
    const listed = fc.subarray(Object.values(samples), { minLength: 1 }).map((values) => ({ enum: values }))
    const combine = (member: fc.Arbitrary<unknown>) => {
      const members = fc.array(member, { minLength: 1, maxLength: 2 })
      const unions = fc.record({ anyOf: members, allOf: members }, { requiredKeys: [] })
      return fc
        .tuple(fc.oneof(typed, listed, fc.constant({})), unions)
        .map(([own, rest]) => ({ ...own, ...rest }))
    }
    const ajv = new Ajv2020({ strict: false })
    fc.assert(
      fc.property(combine(combine(fc.oneof(typed, listed, fc.boolean()))), (x) => {
        const shown = signatureOf({ properties: { x }, required: ['x'] })
          .slice(4, -1)
          .split('|')
        const isValid = ajv.compile(x)
        for (const [type, value] of Object.entries(samples)) {
          const spellings = ['any', type, JSON.stringify(value), type === 'integer' && 'number']
          expect(shown.some((one) => spellings.includes(one))).toBe(isValid(value))
        }
      }),
      { numRuns: 300, seed: 1 },
    )
  })

  it('requires of a union only what all its branches require', () => {
    const branch = (kind: string) => ({
      properties: { kind: { const: kind }, [kind]: string },
      required: ['kind', kind],
    })
    expect(signatureOf({ oneOf: [branch('id'), branch('url')] })).toBe(
      '(kind: "id"|"url", id?: string, url?: string)',
    )
  })

  const values = Object.keys(manyFields(500))
  it.each([{ enum: values }, { oneOf: values.map((value) => ({ const: value })) }])(
    'marks long choices as cut',
    (x) => {
      expect(signatureOf({ properties: { x } })).toMatch(/^\(x\?: "field0"\|.{50,120}\|…\)$/)
    },
  )

  it('gives up optional parameters before the shape of a required one, and counts them', () => {
    const properties = { ...manyFields(200), target: { properties: { id: string } } }
    const text = signatureOf({ properties, required: ['target'] })
    expect(text).toMatch(/^\(target: \{id\?: string\}, field0\?, .*, …\d+ more\)$/)
    expect(text.length).toBeLessThan(350)
  })

  it('escapes what is invisible, so that a value can still be copied', () => {
    const properties = { 'a\nb': { enum: ['x\u2028y\u202e'] } }
    expect(signatureOf({ properties })).toBe('("a\\nb"?: "x\\u2028y\\u202e")')
  })

  it('stays bounded on deep, wide and explosive schemas', () => {
    let deep: object = string
    for (let level = 0; level < 50_000; level++) deep = { type: 'array', items: deep }
    const loop = { anyOf: Array(90).fill({ $ref: '#/$defs/loop' }), allOf: Array(9).fill({ $ref: '#' }) }
    for (const properties of [
      { deep },
      manyFields(40_000),
      manyFields(100, loop),
      manyFields(60, { anyOf: Array(200).fill({ type: Array(100_000).fill('string') }) }),
      manyFields(40_000, { $ref: '#' }),
    ]) {
      const text = signatureOf({ properties, required: Object.keys(properties), $defs: { loop } })
      expect(text).toMatch(/^\((deep|field0).{0,620}\)$/)
    }
  })
})

describe('summary', () => {
  it.each([
    ['Reads a file, e.g. a.txt. Then more.', 'Reads a file, e.g. a.txt.'],
    ['\n  Reads a file\n  from disk.\n', 'Reads a file from disk.'],
    ['Reads a file\nArgs:\n  path: where', 'Reads a file'],
    ['Reads a file\n\nMore', 'Reads a file'],
    ['Returns:\n- the price\n- the volume', 'Returns: - the price - the volume'],
    ['Gets the top 10. More.', 'Gets the top 10.'],
    ['查询城市的天气。支持全国。', '查询城市的天气。'],
    [' ', 'Title'],
  ])('shortens %j', (description, expected) => {
    expect(summary({ name: 't', title: 'Title', description, inputSchema: {} })).toBe(expected)
  })
})

describe('hitLine', () => {
  const tool = { name: 'read', description: 'Reads. More.', inputSchema: { properties: { path: string } } }

  it('is the name, the signature and the summary', () => {
    const described = { ...tool, description: 'Reads a file. More.' }
    expect(hitLine('disk__read', described, true)).toBe('disk__read(path?: string) - Reads a file.')
    expect(hitLine('disk__read', described, false)).toBe('disk__read - Reads a file.')
    expect(hitLine('disk__read', { ...tool, description: undefined }, false)).toBe('disk__read')
  })

  it('is one safe, bounded line whatever the server sends', () => {
    const piece = fc.constantFrom(
      '\n',
      '\r',
      '\u0085',
      '\u2028',
      '\u202e',
      '\u001b',
      '\ud800',
      '😀'.repeat(70),
      'a b',
    )
    const text = fc.array(piece).map((pieces) => pieces.join(''))
    const keyword = fc.constantFrom(
      'type',
      'enum',
      'const',
      'items',
      'anyOf',
      'allOf',
      'properties',
      'required',
      '$ref',
    )
    const schema = fc.dictionary(keyword, fc.oneof(text, fc.array(text), fc.jsonValue()))
    fc.assert(
      fc.property(text, fc.dictionary(text, schema), (description, properties) => {
        const line = hitLine('disk__read', { name: 'read', description, inputSchema: { properties } }, true)
        expect(line).toMatch(/^disk__read\(/)
        expect(line).not.toMatch(UNSAFE)
        expect(line.length).toBeLessThan(800)
      }),
    )
  })
})
