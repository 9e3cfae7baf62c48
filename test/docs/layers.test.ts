import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'

const ROOT = join(import.meta.dirname, '../..')
const HOSTS = ['cli', 'dsh', 'server', 'library', 'web']
const BASE = ['support', 'wire', 'config']
const PARTS = [...BASE, 'catalog', 'upstream']
const MAY_IMPORT: Record<string, string[]> = {
  support: [],
  wire: ['support'],
  config: ['support', 'wire'],
  catalog: BASE,
  upstream: BASE,
  gateway: PARTS,
  relay: PARTS,
  adopt: PARTS,
  measure: [...PARTS, 'gateway'],
}
const FOLDERS = [...Object.keys(MAY_IMPORT), ...HOSTS]
const FORMS = {
  value: (path: string) => `import { a } from '${path}'`,
  type: (path: string) => `import type { A } from '${path}'`,
  bare: (path: string) => `import '${path}'`,
  passed: (path: string) => `export { a } from '${path}'`,
  dynamic: (path: string) => `await import('${path}')`,
}

test('every folder of src has a layer', () => {
  expect(FOLDERS).toEqual(expect.arrayContaining(readdirSync(join(ROOT, 'src'))))
})

test('the linter refuses each import that does not point down, from any depth, and no other', () => {
  const project = mkdtempSync(join(tmpdir(), 'layers-'))
  onTestFinished(() => rmSync(project, { recursive: true }))
  const { overrides } = JSON.parse(readFileSync(join(ROOT, 'biome.json'), 'utf8'))
  writeFileSync(join(project, 'biome.json'), JSON.stringify({ overrides }))

  const imports = new Map<string, string>()
  const forbidden: string[] = []
  for (const [from, allowed] of Object.entries(MAY_IMPORT)) {
    for (const depth of [1, 2, 3, 4]) {
      const file = `src/${from}/${'inner/'.repeat(depth - 1)}file.ts`
      const lines: string[] = []
      for (const to of FOLDERS.filter((folder) => folder !== from)) {
        for (const target of ['a.ts', 'deep/er/a.ts']) {
          for (const write of Object.values(FORMS)) {
            const line = write(`${'../'.repeat(depth)}${to}/${target}`)
            imports.set(`${file}:${lines.push(line)}`, `${file}: ${line}`)
            if (!allowed.includes(to)) forbidden.push(`${file}: ${line}`)
          }
        }
      }
      mkdirSync(dirname(join(project, file)), { recursive: true })
      writeFileSync(join(project, file), lines.join('\n'))
    }
  }

  const { stdout, status } = spawnSync(
    join(ROOT, 'node_modules/.bin/biome'),
    ['lint', '--only=style/noRestrictedImports', '--reporter=github', '--max-diagnostics=none', 'src'],
    { cwd: project, encoding: 'utf8', maxBuffer: 2 ** 26 },
  )
  const refused = [
    ...stdout.matchAll(/^::error .*noRestrictedImports,file=.*?(src\/[^,]+),line=(\d+)/gm),
  ].map(([, file, line]) => imports.get(`${file}:${line}`))
  expect(status).toBe(1)
  expect(refused.sort()).toEqual(forbidden.sort())
})
