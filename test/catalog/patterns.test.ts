import { nativeName } from '../../src/catalog/names.ts'
import { matchesTool } from '../../src/catalog/patterns.ts'
import { expect, test } from '../support/test.ts'

test.for([
  'a.b',
  'A_B',
  's__a.b',
  's__a_b',
  's:a.b',
  's/a*',
  'mcp__s__a_b',
  'mcp__s__*',
  nativeName('s', 'a.b'),
  '*',
])('the pattern %s matches the tool a.b of server s', (pattern) =>
  expect(matchesTool([pattern], 's', 'a.b')).toBe(true),
)

test.for(['a', 'a?b', 't__a.b', 't:a.b', 'mcp*', 'a*a.b'])('the pattern %s does not', (pattern) => {
  expect(matchesTool([pattern], 's', 'a.b')).toBe(false)
})
