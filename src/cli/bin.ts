// The entry point. A wrapper starts once for each server, so it loads neither the argument parser nor the SDK.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Script } from 'node:vm'

/** The words after which `--` belongs to a command of ours. Any others before it are ignored. */
const NOT_WRAPPER = /^(?:measure|search|describe|instructions|call|connect|login|logout|-h|--help)$/

const args = process.argv.slice(2)
const split = args.indexOf('--')
const before = args.slice(0, split)

if (split < 0 || before.some((word) => NOT_WRAPPER.test(word))) {
  void import('./program.ts').then(({ runProgram }) => runProgram(process.argv))
} else {
  loadWrapper().runWrapper(before, args.slice(split + 1))
}

/** Compiling would be half of our start, so the build leaves bytecode. V8 ignores bytecode of another version. */
function loadWrapper(): typeof import('./wrap.ts') {
  const filename = join(import.meta.dirname, 'wrapper.js')
  const cachedData = readFileSync(join(import.meta.dirname, 'wrapper.bytecode'))
  return new Script(readFileSync(filename, 'latin1'), { filename, cachedData }).runInThisContext()(require)
}
