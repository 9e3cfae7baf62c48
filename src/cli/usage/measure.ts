import { type Command, InvalidArgumentError } from 'commander'
import { addCommand, wholeNumber } from '../command.ts'

export function defineMeasure(program: Command): void {
  // The program reads its own options first, wherever they stand, and would take a server's --config too.
  const parseOptions = program.parseOptions.bind(program)
  let hasSeparator = false
  program.parseOptions = (args) => {
    const separated = separateServerArguments(args)
    hasSeparator = separated.includes('--')
    return parseOptions(separated)
  }

  addCommand(program, 'measure [command...]', 'Show what servers cost, natively and through lazy-mcp', [
    'measure',
    'measure --profile web --json',
    'measure --npx @modelcontextprotocol/server-filesystem .',
    'measure --requests 50 -- python server.py',
  ])
    .usage('[options] [--npx PACKAGE ARGS... | -- COMMAND ARGS...]')
    .option('--npx <package>', "measure one npm server. All that follows is the server's")
    .option('--requests <count>', 'model requests in a task', aboveZero, 20)
    .option('--searches <count>', 'tools that a task looks for', wholeNumber, 2)
    .option('--context <tokens>', 'prompt and conversation in each request', wholeNumber, 10_000)
    .option('--timeout <seconds>', 'wait this long for a server to start', aboveZero)
    .option('--json', 'print JSON')
    .action(async (words: string[], _, self: Command) => {
      if (words.length > 0 && !hasSeparator) self.error("error: put -- before a server's command.")
      return (await import('../commands/measure.ts')).measure(words, self.optsWithGlobals())
    })
}

/** Puts `--` after `--npx PACKAGE`. */
function separateServerArguments(args: string[]): string[] {
  const at = args.findIndex((arg) => /^--(?:npx(?:=.*)?)?$/.test(arg))
  if (at < 0 || args[at] === '--') return args
  const end = at + (args[at] === '--npx' ? 2 : 1)
  return end >= args.length || args[end] === '--' ? args : args.toSpliced(end, 0, '--')
}

function aboveZero(value: string): number {
  const number = wholeNumber(value)
  if (number === 0) throw new InvalidArgumentError('It must be 1 or more.')
  return number
}
