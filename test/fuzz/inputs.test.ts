import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { describeTool } from '../../src/catalog/describe.ts'
import { matchesTool } from '../../src/catalog/patterns.ts'
import { hitLine } from '../../src/catalog/signature.ts'
import { resolveConfig } from '../../src/config/resolve.ts'
import { oauthSchema, serverSchema, settingsSchema } from '../../src/config/schema.ts'
import { parseConfigText } from '../../src/config/syntax.ts'
import { expandVariables } from '../../src/config/variables.ts'
import { parseRequest } from '../../src/gateway/request.ts'
import { UsageError } from '../../src/support/errors.ts'
import { Secrets } from '../../src/support/secrets.ts'
import { damaged, runs, shapes, soup } from './support.ts'

const words = (all: string) => all.split(' ')
const environment = { A: 'a', EMPTY: '', NESTED: '${A}' }

test('a request is understood, or refused in our own words', () => {
  const keys = words(
    'search describe instructions connect more tool resource prompt args arguments server regex includeSchemas limit offset only status',
  )
  fc.assert(
    fc.property(shapes(keys, ['mcp', '{"tool":"t"}', 'prompts', '{']).object, (input) => {
      try {
        expect(JSON.stringify(parseRequest(input))).not.toContain('[object Object]')
      } catch (error: any) {
        expect(error.name, error.message).toBe('Error')
      }
    }),
    runs(3000),
  )
})

test('resolveConfig never throws, and accounts for each entry', () => {
  const keys = [serverSchema, settingsSchema, oauthSchema].flatMap(({ entries }) => Object.keys(entries))
  const { value, object } = shapes(
    [...keys, 'type', 'enabled'],
    ['${A}', '${UNSET}', 'http://%', 'sse', '\0', Number.NaN],
  )
  const local = {
    serverName: 'a',
    command: 'c',
    args: ['x'],
    env: { A: 'b' },
    envFrom: { B: 'c' },
    reconnect: { maxAttempts: 1 },
    disabled: false,
    directTools: ['x'],
    searchKeywords: { a: ['b'] },
  }
  const remote = {
    serverName: 'b',
    url: 'http://localhost',
    headers: { A: 'b' },
    oauth: { clientId: 'c', scopes: ['s'], callbackPort: 1 },
    failOnStartupError: true,
  }
  const samples = [
    { servers: [local, remote], outputGuard: { maxBytes: 9 }, idleTimeout: 1 },
    { mcpServers: { local, remote } },
  ]
  fc.assert(
    fc.property(
      fc.oneof(
        value,
        object.map((one) => ({ servers: [one] })),
        damaged(samples, value),
      ),
      (raw) => {
        const { servers, inactive } = resolveConfig(raw, { locate: () => 'here', environment })
        if (Array.isArray(raw?.servers)) expect(servers.length + inactive.length).toBe(raw.servers.length)
      },
    ),
    runs(1500),
  )
})

test('a config text is read, or refused with its place', () => {
  const yaml = soup(
    ...'{}[]",\n\t\r#|?',
    ': ',
    '- ',
    '  ',
    '\n  ',
    'servers',
    'env',
    '&a ',
    '*a ',
    '<<: ',
    '!!js ',
    '!!set ',
    '!!binary ',
    '!!omap ',
    '!!timestamp ',
    '---\n',
    '%YAML 1.1\n',
    '007',
    '//',
    '"a":',
  )
  fc.assert(
    fc.property(yaml, fc.constantFrom('c.yml', 'c.json'), (text, file) => {
      try {
        const { value, lineOf } = parseConfigText(text, file)
        resolveConfig(value, { locate: (path) => String(lineOf(path)), environment })
      } catch (error: any) {
        expect(error, error.stack).toBeInstanceOf(UsageError)
        expect(error.message).toMatch(/^c\.\w+:/)
      }
    }),
    {
      ...runs(2000),
      examples: [
        ['<<: 1', 'c.yml'],
        ['&a {servers: *a}', 'c.yml'],
      ],
    },
  )
})

test('reading YAML prints no part of it', () => {
  const warn = vi.spyOn(process, 'emitWarning')
  parseConfigText('TOKEN: {{secret}}', 'c.yml')
  expect(warn).not.toHaveBeenCalled()
})

// Each of these took from minutes to hours while its cost grew with the square. Now each takes well under a second.
test('long runs of one thing are read to their end', () => {
  const unclosed = '${a:-'.repeat(400_000)
  expect(expandVariables({ field: `\${A}${unclosed}` }, environment).fields.field).toBe(`a${unclosed}`)

  const secrets = new Secrets()
  secrets.addConfigured('KEY', `the first line of a key\nx${' '.repeat(1_000_000)}x`)
  secrets.addEmbedded('url', '://a:'.repeat(200_000))
  expect(secrets.mask('the first line of a key')).toBe('[hidden KEY]')

  const { lineOf } = parseConfigText(`[${'1,\n'.repeat(100_000)}]`, 'c.json')
  expect(Array.from({ length: 100_000 }, (_, at) => lineOf([at])).at(-1)).toBe(100_000)
})

test('a variable’s value is never expanded again', () => {
  fc.assert(
    fc.property(soup(...'${}', 'A', ':-', 'env:', '${A}'), (value) => {
      const { fields } = expandVariables({ field: '<${V}>', other: value }, { V: value, A: 'a' })
      expect(fields.field).toBe(`<${value}>`)
    }),
    runs(500),
  )
})

test('a pattern matches as the regular expression that it stands for', () => {
  const of = (units: string) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 })
  fc.assert(
    fc.property(of('abA*'), of('abB'), (pattern, tool) => {
      const expected = new RegExp(`^${pattern.replaceAll('*', '.*')}$`, 'i')
      return matchesTool([pattern], 's', tool) === expected.test(tool)
    }),
    runs(2000),
  )
})

test('any schema gives one bounded line, and a description with valid JSON', () => {
  const keys = words(
    'type properties required items prefixItems anyOf oneOf allOf $ref $defs enum const default description title additionalProperties format a',
  )
  const { value, object } = shapes(keys, [
    ...words('object array string null # #/$defs/a #/properties/a #/% a'),
    'a\nb',
  ])
  const properties = {
    a: { type: ['array', 'null'], items: { $ref: '#/$defs/a' }, title: 'A' },
    b: {
      anyOf: [
        { enum: ['x'], description: 'd' },
        { const: 1, default: 1 },
      ],
    },
  }
  const sample = { properties, required: ['a'], $defs: { a: { type: 'object', properties } } }
  fc.assert(
    fc.property(
      fc.oneof(object, damaged([JSON.parse(JSON.stringify(sample))], value)),
      soup(...'\n.# a'),
      object,
      (schema, description, annotations) => {
        const tool = { name: 't', description, annotations, inputSchema: { ...schema, type: 'object' } }
        expect(hitLine('t', tool, true)).toMatch(/^.{1,1000}$/)
        expect(JSON.parse(describeTool('t', tool).split('Input schema: ').at(-1)!)).toBeTypeOf('object')
      },
    ),
    runs(1500),
  )
})

test('a secret is hidden in any text, and comes back from the cache', () => {
  const odd = soup(...'\\"$&.*([/% \n', '$1', 'Bearer ')
  fc.assert(
    fc.property(odd, odd, (middle, around) => {
      const secret = `sec${middle}ret`
      const secrets = new Secrets()
      secrets.addConfigured('TOKEN', secret)
      const json = JSON.stringify([around + secret + around])
      expect(secrets.mask(around + secret)).not.toContain(secret)
      expect(secrets.conceal(json)).not.toContain(JSON.stringify(secret).slice(1, -1))
      expect(secrets.reveal(secrets.conceal(json))).toBe(json)
    }),
    { ...runs(500), examples: [['k'.repeat(100_000), '']] },
  )
})
