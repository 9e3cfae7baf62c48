// The program that a watchdog runs: it ends a tree once our end of its stdin has closed.
import { finished } from 'node:stream/promises'
import type { Tree } from './table.ts'
import { endTree, HURRIED_GRACE_MS } from './tree.ts'

await finished(process.stdin.resume()).catch(() => 'a broken pipe also means that we are gone')
await endTree(JSON.parse(process.argv[2] ?? '') as Tree, () => HURRIED_GRACE_MS)
