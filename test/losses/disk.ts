import { existsSync, rmSync } from 'node:fs'
import { fixture } from '../support/paths.ts'
import type { Workspace } from '../support/workspace.ts'

export const KINDS = ['short', 'ENOSPC', 'EPERM'] as const

/** A disk that fails on request, for the processes that get `env`. */
export function failingDisk(w: Workspace) {
  const FAULT = w.path('fault')
  return {
    env: { FAULT, NODE_OPTIONS: `--require ${fixture('failing-disk.cjs')}` },
    fail(kind: string, at = 1, stays = false) {
      rmSync(`${FAULT}.hits`, { force: true })
      w.write('fault', { kind, at, stays })
    },
    heal: () => rmSync(FAULT, { force: true }),
    wasHit: () => existsSync(`${FAULT}.hits`),
  }
}

/** Runs `attempt` with the fault at the first step of writing, then the second, and so on. Returns how many there are. */
export async function atEachStep(
  w: Workspace,
  kind: string,
  attempt: (disk: ReturnType<typeof failingDisk>) => Promise<unknown>,
  stays = false,
) {
  const disk = failingDisk(w)
  for (let at = 1; ; at++) {
    disk.fail(kind, at, stays)
    await attempt(disk)
    if (!disk.wasHit()) return at - 1
  }
}
