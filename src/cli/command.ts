import { type Command, InvalidArgumentError } from 'commander'

/** Adds a command whose help ends with examples. */
export function addCommand(
  program: Command,
  usage: string,
  description: string,
  examples: string[],
): Command {
  return program
    .command(usage)
    .description(description)
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  lazy-mcp ${example}`).join('\n')}`)
}

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('It must be a whole number.')
  return Number(value)
}

export function portNumber(value: string): number {
  if (wholeNumber(value) > 65_535) throw new InvalidArgumentError('It must be a port, from 0 to 65535.')
  return Number(value)
}
