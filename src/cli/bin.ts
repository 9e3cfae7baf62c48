// The entry point. A wrapper starts once for each server, so it loads neither the argument parser nor the SDK.
import { parseArgs } from 'node:util'
import { logToStderr } from '../support/product.ts'
import { wrap } from './wrap.ts'

/** The words after which `--` belongs to a command of ours. Any others before it are ignored. */
const NOT_WRAPPER = /^(?:measure|search|describe|instructions|call|connect|login|logout|-h|--help)$/

const args = process.argv.slice(2)
const split = args.indexOf('--')
const before = args.slice(0, split)
const [command, ...commandArgs] = args.slice(split + 1)

if (split < 0 || before.some((word) => NOT_WRAPPER.test(word))) {
  void import('./program.ts').then(({ runProgram }) => runProgram(process.argv))
} else if (!command) {
  refuse('give the command to wrap: lazy-mcp [--idle-timeout MINUTES] -- COMMAND [ARGS...]', 1)
} else {
  const minutes = before.length > 0 ? idleTimeout() : undefined
  if (minutes === undefined || minutes >= 0) wrap(command, commandArgs, minutes && minutes * 60_000)
  else refuse('--idle-timeout takes a number of minutes, such as 10 or 0.5. 0 never stops the server.', 2)
}

function idleTimeout(): number | undefined {
  const { values } = parseArgs({
    args: before,
    options: { 'idle-timeout': { type: 'string' } },
    strict: false,
  })
  const value = values['idle-timeout']
  if (value === undefined) return undefined
  return typeof value === 'string' && value.trim() ? Number(value) : Number.NaN
}

function refuse(message: string, exitCode: number): void {
  logToStderr(message)
  process.exitCode = exitCode
}
