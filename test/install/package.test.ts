import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, realServer } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { TARBALL } from './commands.ts'
import { NODES, userOf } from './user.ts'

async function install(w: Workspace, node = process.execPath) {
  const user = userOf(w, node)
  user.takeTarball()
  await user.run(`npm install ./${TARBALL}`)
  return user
}

test('all that is installed takes at most 15 MiB, with a licence for each bundled library', async ({ w }) => {
  const { run } = await install(w)
  expect(await run('ls node_modules')).toBe('lazy-mcp-gateway\n')
  expect(Number.parseInt(await run('du -sk node_modules'), 10)).toBeLessThanOrEqual(15 * 1024)

  const read = (file) => readFileSync(w.path('node_modules/lazy-mcp-gateway', file), 'utf8')
  expect(read('LICENSE')).toContain('MIT License')
  const notices = read('dist/THIRD-PARTY-LICENSES.txt').split(/^== /m).slice(1)
  // Direct, indirect, and inlined in the SDK.
  expect(notices.map((notice) => notice.split(' ')[0])).toEqual(
    expect.arrayContaining(['valibot', 'yaml', 'zod', '@cfworker/json-schema', 'content-type']),
  )
  const GRANT = /permission\s+(?:is\s+hereby|to\s)|redistribution and use|apache license/i
  expect(notices.filter((notice) => !GRANT.test(notice))).toEqual([])
})

for (const { version, node } of NODES) {
  test.skipIf(!node)(
    `the example compiles against the package, and runs on Node ${version}`,
    async ({ w }) => {
      const { run, attempt } = await install(w, node)
      const compile = (file: string, compilerOptions: object) => {
        const strict = { strict: true, module: 'nodenext', target: 'es2023' }
        w.write('tsconfig.json', { compilerOptions: { ...strict, ...compilerOptions }, files: [file] })
        return attempt(`"${join(ROOT, 'node_modules/.bin/tsc')}"`)
      }
      copyFileSync(join(ROOT, 'example/embed.ts'), w.path('embed.ts'))
      const withNode = { types: ['node'], typeRoots: [join(ROOT, 'node_modules/@types')] }
      expect(await compile('embed.ts', withNode)).toMatchObject({ code: 0, stdout: '' })
      expect(await run(`node embed.js node "${realServer('everything')}"`)).toMatch(
        /^demo__get-sum\(.*The sum of 20 and 22 is 42\.\n$/ms,
      )

      // The types need no other package, and are not `any`.
      w.write(
        'wrong.ts',
        "import { openGateway } from 'lazy-mcp-gateway/library'\nopenGateway({ config: 1 })\n",
      )
      expect((await compile('wrong.ts', { types: [] })).stdout).toMatch(
        /^wrong\.ts\(2,15\): error TS2322.*\n$/,
      )
    },
  )
}

test('the main entry is the DSH plugin, and the schema can be imported by name', async ({ w }) => {
  const { run } = await install(w)
  w.write(
    'main.js',
    `import { apply } from 'lazy-mcp-gateway'
    import schema from 'lazy-mcp-gateway/config.schema.json' with { type: 'json' }
    console.log(typeof apply, schema.title)`,
  )
  expect(await run('node main.js')).toBe('function lazy-mcp config\n')
})
