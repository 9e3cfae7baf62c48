// npm run bench [-- SUITE...]. Each suite runs in a process of its own, so that none warms another up.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { availableParallelism, cpus } from 'node:os'
import { parse } from 'node:path'

const known = readdirSync(new URL('suites', import.meta.url)).map((file) => parse(file).name)
const [first, ...rest] = process.argv.slice(2)

if (first === '--inside') {
  await (await import(`./suites/${rest[0]}.ts`)).default()
} else {
  console.log(
    `Node ${process.versions.node}, ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}`,
  )
  for (const suite of first ? [first, ...rest] : known) {
    if (!known.includes(suite))
      throw new Error(`There is no suite "${suite}". There are: ${known.join(', ')}.`)
    console.log(`\n== ${suite} ==`)
    const { status } = spawnSync(
      process.execPath,
      [...process.execArgv, import.meta.filename, '--inside', suite],
      { stdio: 'inherit' },
    )
    if (status !== 0) process.exitCode = 1
  }
}
