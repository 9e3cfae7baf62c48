import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../support/paths.ts'

const SRC = join(ROOT, 'src')

test('a folder imports only those that come after it in the architecture page', () => {
  const [, diagram] = readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8').split('```')
  const order = [...diagram.matchAll(/([\w-]+)\//g)].map(([, folder]) => folder)
  expect(order.toSorted()).toEqual(readdirSync(SRC).sort())

  const rank = (file: string) => order.indexOf(file.split('/')[0])
  const files = readdirSync(SRC, { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file))
  const imports = files.flatMap((file) =>
    [...readFileSync(join(SRC, file), 'utf8').matchAll(/(?:from |import[ (])'(\.[^']+)'/g)]
      .map(([, path]) => ({ from: file, to: join(dirname(file), path) }))
      .filter(({ to }) => !to.startsWith('..')),
  )
  expect(imports.length).toBeGreaterThan(files.length)
  expect(imports.filter(({ from, to }) => rank(to) < rank(from))).toEqual([])
})
