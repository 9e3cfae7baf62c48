import { applyPatch } from 'diff'
import { build } from 'esbuild'
import fc from 'fast-check'
import { stringify } from 'yaml'
import { hunksBetween } from '../../src/adopt/undo/hunks.ts'
import { editDocument, parseDocument, type SyntaxName } from '../../src/config-edit/text/document.ts'
import { setIn } from '../../src/config-edit/text/values.ts'
import { ROOT } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'

function edit(syntax: SyntaxName, text: string, ...sets: [path: (string | number)[], value: unknown][]) {
  const document = parseDocument(text, 'file', syntax)
  return editDocument(
    document,
    sets.reduce((value, [path, next]) => setIn(value, path, next), document.value),
  ).text
}

test.for<[string, SyntaxName, string, (string | number)[], unknown, string]>([
  [
    'after a comment',
    'json',
    '{\r\n\t"a": 1 // one\r\n}',
    ['b'],
    [2],
    '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}',
  ],
  ['trailing commas', 'json', '{\n  "a": 1,\n  "b": 2,\n}', ['b'], undefined, '{\n  "a": 1,\n}'],
  ['the last key', 'json', '{"a": 1 /* , */, "b": 2}', ['b'], undefined, '{"a": 1 /* , */}'],
  ['a list', 'json', '["a", /* x */ 1.0]', [], ['z', 'a', '1.0'], '["z", "a", /* x */ 1.0]'],
  ['an empty list', 'patch', '# Mine\n[]\n', [0], { id: 'a' }, '# Mine\n- id: a\n'],
  ['the first key', 'patch', '- name: x # old\n  id: a\n', [0, 'name'], undefined, '- id: a\n'],
  ['flow style', 'patch', '- {id: a} # row\n', [0, 'disabled'], true, '- {id: a, disabled: true} # row\n'],
  ['a tag', 'patch', '- disabled: !!js a.b\n', [0, 'disabled'], true, '- disabled: true\n'],
  [
    'a new tag',
    'patch',
    '- id: a\n',
    [0, 'x'],
    { __jsExpr: '`a: ${b}`' },
    '- id: a\n  x: !!js "`a: ${b}`"\n',
  ],
  ['an alias', 'config', 'a: &x [1]\nb: *x\n', ['b', 1], 2, 'a: &x [1]\nb:\n  - 1\n  - 2\n'],
  ['an anchor', 'config', 'a: &x [1]\nb: *x\n', ['a', 1], 2, 'a: &x [1, 2]\nb:\n  - 1\n'],
  [
    'a merge',
    'config',
    'a: &x {k: 1}\nb:\n  <<: *x\n',
    ['b', 'j'],
    2,
    'a: &x {k: 1}\nb:\n  j: 2\n  <<: *x\n',
  ],
  ['no value', 'config', 'servers:\n# end\n', ['servers'], ['a'], 'servers:\n  - a\n# end\n'],
  [
    'an inline table',
    'toml',
    "[s]\na = { c = 'x' } # a\n",
    ['s', 'a', 'd'],
    [1],
    "[s]\na = { c = 'x', d = [1] } # a\n",
  ],
  ['dotted keys', 'toml', '[s]\n"a b".c = 1\n', ['s', 'a b', 'd'], 2, '[s]\n"a b".c = 1\n"a b".d = 2\n'],
  [
    'sub-tables',
    'toml',
    'x = 1\n\n[s.a]\nc = 1\n\n[t]\n\n[s.a.env]\nk = 1\n\n[s.b]\n',
    ['s', 'a'],
    undefined,
    'x = 1\n\n[t]\n\n[s.b]\n',
  ],
])('edits only the bytes concerned: %s', ([, syntax, text, path, value, expected]) => {
  expect(edit(syntax, text, [path, value])).toBe(expected)
})

test('any value can be turned into any other, in every layout', () => {
  const key = fc.constantFrom('a', 'b', 'id', 'x y', '名')
  const leaf = fc.oneof(
    fc.constantFrom('', 'yes', '1', '# no', 'a, b', 'x\ny\n', '"\\', '- a', '{x}'),
    fc.nat(3),
    fc.boolean(),
  )
  const { map } = fc.letrec((tie) => ({
    any: fc.oneof({ maxDepth: 3 }, leaf, fc.array(tie('any'), { maxLength: 3 }), tie('map')),
    map: fc.dictionary(key, tie('any'), { maxKeys: 3, noNullPrototype: true }),
  }))
  const layouts: [SyntaxName, (value: unknown) => string][] = [
    ['json', (value) => JSON.stringify(value)],
    [
      'json',
      (value) =>
        JSON.stringify(value, null, '\t')
          .replace(/(?<=[^[{,\n])\n/g, ',\n')
          .replaceAll('\n', ' // c\r\n'),
    ],
    ['patch', (value) => stringify(value)],
    [
      'patch',
      (value) =>
        stringify(value, {
          indentSeq: false,
          indent: 4,
          blockQuote: false,
          lineWidth: 0,
          doubleQuotedAsJSON: true,
          defaultStringType: 'QUOTE_DOUBLE',
        }).replaceAll('\n', ' # c\r\n'),
    ],
    ['patch', (value) => stringify(value, { collectionStyle: 'flow', lineWidth: 20 })],
    ['toml', (value) => edit('toml', '', [[], value])],
  ]
  fc.assert(
    fc.property(map, map, fc.constantFrom(...layouts), (from, to, [syntax, write]) => {
      const text = edit(syntax, write(from), [[], to])
      expect(parseDocument(text, 'file', syntax).value).toEqual(to)
    }),
    { seed: 6, numRuns: 2000 },
  )
})

test('hunks take a text back, wherever it changed', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\n') })
  fc.assert(
    fc.property(text, text, text, text, (head, old, next, tail) => {
      const [before, after] = [head + old + tail, head + next + tail]
      const hunks = hunksBetween(before, after)
      expect(
        applyPatch(before, { oldFileName: '', newFileName: '', oldHeader: '', newHeader: '', hunks }),
      ).toBe(after)
    }),
    { seed: 1, numRuns: 2000 },
  )
})

test('hunks stay small when changes are spread over a long text', () => {
  const lines = Array.from({ length: 40_000 }, (_, at) => `line ${at}\n`)
  const edits = fc.array(fc.constantFrom('', 'new\n', 'a\nb\nc\n', 'x\n'.repeat(30)), { minLength: 1 })
  fc.assert(
    fc.property(edits, fc.integer({ min: 100, max: 4000 }), (texts, gap) => {
      const before = lines.join('')
      const after = lines.map((line, at) => (at % gap < 2 ? texts[at % texts.length] : line)).join('')
      const hunks = hunksBetween(before, after)
      const patch = { oldFileName: '', newFileName: '', oldHeader: '', newHeader: '', hunks }
      expect(applyPatch(before, patch) === after).toBe(true)
      expect(hunks.flatMap((hunk) => hunk.lines).length).toBeLessThan((70 * 40_400) / gap)
    }),
    { seed: 2, numRuns: 15, examples: [[['x\n'.repeat(30)], 100]] },
  )
})

test('the formats and the editors run in a browser', async () => {
  const entries = [
    'clients/formats/index',
    'clients/wrapping',
    'clients/to-server',
    'config-edit/text/document',
  ]
  const { errors } = await build({
    absWorkingDir: ROOT,
    entryPoints: entries.map((name) => `src/${name}.ts`),
    bundle: true,
    platform: 'browser',
    write: false,
    outdir: 'unused',
    logLevel: 'silent',
  })
  expect(errors).toEqual([])
})
