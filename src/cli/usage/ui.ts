import type { Command } from 'commander'
import { addCommand, portNumber } from '../command.ts'
import type { UiOptions } from '../commands/ui.ts'

export function defineUi(program: Command): void {
  addCommand(program, 'ui', 'Build, test and save server entries in a browser, and see what each costs', [
    'ui',
    'ui --config servers.yml --port 7879 --no-open',
  ])
    .option('--port <port>', 'the loopback port; 0 picks a free one', portNumber, 0)
    .option('--no-open', 'only print the URL')
    .action(async (_, self: Command) =>
      (await import('../commands/ui.ts')).ui(self.optsWithGlobals<UiOptions>()),
    )
}
