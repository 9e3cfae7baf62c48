// The program that a watchdog runs: it ends a tree once our end of its stdin has closed.
import { finished } from 'node:stream/promises'
import type { Tree } from './table.ts'
import { endTree, findMembers, HURRIED_GRACE_MS } from './tree.ts'

await finished(process.stdin.resume()).catch(() => 'a broken pipe also means that we are gone')
const tree: Tree = JSON.parse(process.argv[2] ?? '')
await endTree(tree, await findMembers(tree), () => HURRIED_GRACE_MS)
