import { spawnSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { inject } from 'vitest'
import { DSH_NODE } from '../support/dsh.ts'
import { ROOT } from '../support/paths.ts'
import { test } from '../support/test.ts'
import { MODES } from './modes.ts'

const IS_FULL = process.env.SOAK === 'full'
const SIZE = IS_FULL
  ? { calls: 100_000, servers: 50, rounds: 10, limitMs: 30 * 60_000 }
  : { calls: 600, servers: 4, rounds: 3, limitMs: 5 * 60_000 }
/** For each host. At full size, keeping 35 bytes of each call would pass it. */
const MAX_GROWTH_KIB = 2048

const MOUNT = ['unshare', '-rm', 'sh', '-c', 'mount -t tmpfs -o size=4m tmpfs "$0" && exec "$@"']
/** Only Linux lets a user mount a disk of their own. CI never goes without one. */
const HAS_DISK = Boolean(process.env.CI) || spawnSync('unshare', ['-rm', 'true']).status === 0

for (const mode of Object.keys(MODES)) {
  test
    .skipIf(mode === 'dsh' && !DSH_NODE)
    .concurrent(
      `${mode}: no call is lost or run twice, nothing is left, and memory is flat`,
      { timeout: SIZE.limitMs + 60_000 },
      async ({ w, expect }) => {
        const disk = HAS_DISK ? w.path('disk') : undefined
        if (disk) mkdirSync(disk)
        const seed = Number(process.env.SEED ?? 1)
        const plan = JSON.stringify({ ...SIZE, mode, seed, disk, dshHome: inject('dshHome') })
        const program = [process.execPath, '--import', 'tsx', join(import.meta.dirname, 'run.ts'), plan]
        const { stdout, stderr } = await w.run(disk ? [...MOUNT, disk, ...program] : program, { cwd: ROOT })
        if (IS_FULL) console.log(mode, stdout)
        expect(stdout, stderr).not.toBe('')
        const figures = JSON.parse(stdout)
        expect(figures.faults).toEqual([])
        expect(figures.halfWritten).toEqual([])
        expect(figures.answered).toBeGreaterThan(SIZE.calls / 2)
        expect(figures.held).toBeGreaterThan(0)
        expect(figures.growthKib).toBeLessThan(MAX_GROWTH_KIB)
      },
    )
}
