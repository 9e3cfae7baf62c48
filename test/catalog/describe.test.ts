import { expect, it } from 'vitest'
import { describeTool } from '../../src/catalog/describe.ts'
import type { JsonObject } from '../../src/support/json.ts'

function shownSchema(inputSchema: JsonObject): any {
  const text = describeTool('s__search', { name: 'search', description: 'Finds things.', inputSchema })
  return JSON.parse(text.slice(text.indexOf('Input schema: ') + 'Input schema: '.length))
}

it('gives the name, the whole description and the schema', () => {
  const tool = {
    name: 'read',
    description: 'One.\r\n\n\n\n  Two\u001b\u202e.',
    inputSchema: { type: 'object' },
  }
  expect(describeTool('disk__read', tool)).toBe('disk__read\nOne.\n\n  Two.\nInput schema: {"type":"object"}')
})

it.each([
  [{ readOnlyHint: true, destructiveHint: true }, 's__t (read-only)'],
  [{ destructiveHint: true, idempotentHint: true }, 's__t (destructive, safe to repeat)'],
  [{ destructiveHint: false }, 's__t (not destructive)'],
  [{}, 's__t'],
])('puts %j in a few words', (annotations, heading) => {
  expect(describeTool('s__t', { name: 't', annotations, inputSchema: {} }).split('\n')[0]).toBe(heading)
})

it('drops what only repeats, and leaves the original alone', () => {
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'searchArguments',
    description: 'Finds things.',
    properties: {
      page_size: { title: 'Page Size', maximum: Number.MAX_SAFE_INTEGER },
      q: { title: 'Words' },
    },
    required: [],
  }
  const before = structuredClone(schema)
  expect(shownSchema(schema)).toEqual({ properties: { page_size: {}, q: { title: 'Words' } } })
  expect(schema).toEqual(before)
})

it('keeps constraints, and parameters or data that look like keywords', () => {
  const schema = JSON.parse(`{
    "properties": {
      "title": {"pattern": "^a\\u2028", "default": {"title": "title", "$schema": "x"}},
      "$schema": {"enum": [{"required": []}]},
      "__proto__": {"minimum": 1}
    },
    "required": ["title"],
    "additionalProperties": false
  }`)
  expect(JSON.stringify(shownSchema(schema))).toBe(JSON.stringify(schema))
})

it('keeps only the definitions that can be reached, through cycles and past dangling references', () => {
  const $defs = {
    a: { items: { $ref: '#/$defs/b/items' } },
    b: { items: { $ref: '#/$defs/a' } },
    unused: { $ref: '#/$defs/unused' },
  }
  const properties = { x: { $ref: '#/$defs/a' }, y: { $ref: '#/$defs/absent' } }
  expect(shownSchema({ properties, $defs, definitions: { z: {} } })).toEqual({
    properties,
    $defs: { a: $defs.a, b: $defs.b },
  })
})

it('keeps every definition when a reference is by anchor', () => {
  const schema = { properties: { x: { $ref: '#node' } }, $defs: { a: { $anchor: 'node' } } }
  expect(shownSchema(schema)).toEqual(schema)
})

it('shows all of a 1 MB schema', () => {
  const properties = Object.fromEntries(
    Array.from({ length: 40_000 }, (_, at) => [`p${at}`, { type: 'string' }]),
  )
  expect(Object.keys(shownSchema({ properties }).properties)).toHaveLength(40_000)
})

it('says where it cuts a schema too deep to print', () => {
  let deep: JsonObject = {}
  for (let level = 0; level < 50_000; level++) deep = { items: deep }
  expect(JSON.stringify(shownSchema({ items: deep, default: deep }))).toContain('nested too deeply')
})
