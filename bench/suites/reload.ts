import { DSH_MAJORS, nodeOfMajor } from '../../scripts/nodes.js'
import { Dsh, installIntoDsh } from '../../test/support/dsh.ts'
import { fromNpm } from '../../test/support/dsh-release.ts'
import { driver, esm, NO_APPROVAL, outcomeOf, tool } from '../../test/support/dsh-reload.ts'
import { inWorkspace, median, report } from '../measure.ts'

const RELOADS = 100
const RESTARTS = 7
const LARGE_FILES = 200

/** A hard reload in real DSH, beside restarting DSH, and the memory that each one keeps. */
export default async function benchReload() {
  const installed = installIntoDsh()
  try {
    for (const major of DSH_MAJORS) {
      const node = nodeOfMajor(major)
      if (!node) throw new Error(`This suite needs Node ${major}, or micromamba to install it.`)
      await inWorkspace((w) => compare(new Dsh(w, installed.home, fromNpm(node)), major))
    }
  } finally {
    installed.remove()
  }
}

async function compare(dsh: Dsh, major: number) {
  const rows = [NO_APPROVAL, { insert: [plugin(dsh, 'small', 1), plugin(dsh, 'large', LARGE_FILES)] }]
  // The baseline boots without the large plugin, which would flatter us.
  dsh.patch([NO_APPROVAL, { insert: [plugin(dsh, 'small', 1)] }])
  const restarts: number[] = []
  for (let round = 0; round < RESTARTS; round++) {
    await dsh.run([
      () => {
        restarts.push(performance.now() - dsh.spawnedAt)
        return []
      },
    ])
  }
  dsh.patch([...rows, driver(dsh, MEASURING)])
  const { small, large, 'mcp-lazy': ours } = await outcomeOf(dsh)
  console.log(
    `Node ${major}: medians of ${RELOADS} reloads, and of ${RESTARTS} launches to the first request.`,
  )
  report('restarting DSH', [
    ['Hard reload, 2 files, ms', median(small.times), median(restarts), '0.05x'],
    ['The first of them, which loads our code, ms', small.times[0], median(restarts)],
    [`Hard reload, ${LARGE_FILES + 1} files, ms`, median(large.times), median(restarts)],
    ['Hard reload of row mcp-lazy, ms', median(ours.times), median(restarts)],
  ])
  console.log(
    `KiB of heap (and of resident memory) kept by each: ${small.kept}, ${large.kept}, and ${ours.kept} for mcp-lazy.\n`,
  )
}

/** A plugin with helper files of about 2 KB. */
function plugin({ w }: Dsh, id: string, helpers: number) {
  const imports = Array.from({ length: helpers }, (_, n) => {
    const functions = Array.from(
      { length: 40 },
      (_, k) => `export function f${k}(x) { return x * ${n} + ${k} }`,
    )
    w.write(`${id}/helper${n}.mjs`, functions.join('\n'))
    return `import './helper${n}.mjs'`
  })
  return { id, name: w.write(`${id}/index.mjs`, esm(tool(id, '0'), imports.join(';'))) }
}

/** Memory is counted over the second half, after the code that reloads has warmed up. */
const MEASURING = `process.getBuiltinModule('v8').setFlagsFromString('--expose-gc')
  const gc = process.getBuiltinModule('vm').runInNewContext('gc')
  const memory = () => (gc(), gc(), process.memoryUsage())
  // DSH's first tool call is slow, whichever tool it is.
  await call('small')
  const samples = {}
  for (const id of ['small', 'large', 'mcp-lazy']) {
    const times = []
    let before
    for (let n = 0; n < ${RELOADS}; n++) {
      if (n === ${RELOADS / 2}) before = memory()
      // V8 would reuse what it compiled for a file with the same text.
      for (const file of id === 'mcp-lazy' ? [] : fs.readdirSync(id)) fs.appendFileSync(id + '/' + file, '\\n// ' + n)
      const start = performance.now()
      const text = await reload(id)
      times.push(performance.now() - start)
      if (!text.includes('"strategy":"hard"')) throw new Error(text)
    }
    const after = memory()
    const kibEach = (kind) => Math.round((after[kind] - before[kind]) / ${RELOADS / 2} / 1024)
    samples[id] = { times, kept: kibEach('heapUsed') + ' (' + kibEach('rss') + ')' }
  }
  return samples`
