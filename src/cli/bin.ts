// The entry point. A wrapper starts once for each server, so it loads neither the argument parser nor the SDK.
import { runWrapper } from './wrap.ts'

/** The words after which `--` belongs to a command of ours. Any others before it are ignored. */
const NOT_WRAPPER =
  /^(?:measure|search|describe|instructions|call|read|prompt|script|connect|login|logout|-h|--help)$/

const args = process.argv.slice(2)
const split = args.indexOf('--')
const before = args.slice(0, split)

if (split < 0 && args[0]?.startsWith('--idle-timeout')) {
  // The `--` was left out, and the wrapper says where it goes.
  runWrapper([], [])
} else if (split < 0 || before.some((word) => NOT_WRAPPER.test(word))) {
  void import('./program.ts').then(({ runProgram }) => runProgram(process.argv))
} else {
  runWrapper(before, args.slice(split + 1))
}
