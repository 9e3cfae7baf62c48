import { tmpdir } from 'node:os'
import { removeAbandoned } from '../support/owner.ts'
import { pruneMedia } from './media-files.ts'

let isPlanned = false

/** Clears the temporary folder of what earlier processes left, once the host has finished loading. */
export function sweepOnce(): void {
  if (isPlanned) return
  isPlanned = true
  setImmediate(() => {
    removeAbandoned(tmpdir())
    pruneMedia()
  })
}
