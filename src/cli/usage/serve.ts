import { type Command, InvalidArgumentError } from 'commander'
import { addCommand, portNumber, wholeNumber } from '../command.ts'
import type { HttpOptions } from '../commands/serve-http.ts'

export function defineServe(program: Command): void {
  addCommand(program, 'serve', 'Serve the mcp tool on stdio, or every server to many clients over HTTP', [
    'serve --config servers.yml',
    'serve --http 7878',
  ])
    .option('--http <port>', 'run the hub on this loopback port; 0 picks a free one', portNumber)
    .option('--no-auth', 'let any local user into the hub, with no token')
    .option('--max-sessions <count>', "the hub's limit of sessions", atLeastOne, 1000)
    .option('--max-servers <count>', "the hub's limit of running servers", atLeastOne, 256)
    .option(
      '--session-timeout <minutes>',
      "how long until a silent session's servers stop; 0 is never",
      minutes,
      30,
    )
    .action(async (_, self: Command) => {
      const options = self.optsWithGlobals<HttpOptions>()
      if (options.http === undefined) await (await import('../commands/serve.ts')).serve(options)
      else await (await import('../commands/serve-http.ts')).serveHttp(options)
    })
}

function atLeastOne(value: string): number {
  if (wholeNumber(value) < 1) throw new InvalidArgumentError('It must be 1 or more.')
  return Number(value)
}

function minutes(value: string): number {
  if (!/^\d*\.?\d+$/.test(value)) throw new InvalidArgumentError('It must be a number of minutes.')
  return Number(value)
}
