import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'yaml'
import { ROOT } from '../support/paths.ts'
import { describe, expect, test } from '../support/test.ts'

const SUITE = join(ROOT, 'test/conformance/host/node_modules/@modelcontextprotocol/conformance')
const SUITE_NODE = join(ROOT, '.tools/node24/bin/node')

// One scenario at a time: `--requirements` starts all at once, and `sse-retry` measures a delay.
describe.for([
  ['2025-11-25', 18],
  ['2026-07-28', 32],
] as const)('as a client of %s', ([revision, count]) => {
  const scenarios: string[] = parse(readFileSync(join(SUITE, `requirements/${revision}.yaml`), 'utf8')).client

  test(`the suite requires ${count} scenarios`, () => expect(scenarios).toHaveLength(count))

  test.for(scenarios)('%s', async (scenario, { w }) => {
    const { stdout, stderr, code } = await w.run(
      [
        SUITE_NODE,
        join(SUITE, 'dist/index.js'),
        'client',
        '--command',
        'node client-program.js',
        '--scenario',
        scenario,
        '--spec-version',
        revision,
        '--timeout',
        '60000',
      ],
      { cwd: join(ROOT, 'test/conformance') },
    )
    expect(stdout + stderr).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/)
    expect(code, stdout + stderr).toBe(0)
  })
})
