import { type Command, Option } from 'commander'
import { CLIENT_NAMES } from '../../clients/names.ts'
import { addCommand } from '../command.ts'

export function defineAdopt(program: Command): void {
  addCommand(program, 'adopt', "Make your clients' servers lazy. Only previews, without --write", [
    'adopt',
    'adopt --client claude-code --write',
    'adopt --client codex --gateway --server github --write',
    'adopt --file .mcp.json --write',
    'adopt --undo --write',
  ])
    .addOption(new Option('--client <name>', 'this client only').choices(CLIENT_NAMES))
    .option('--file <file>', "this file only, even a project's")
    .option('--server <name>', 'this server only; may be repeated', (name, names: string[] = []) => [
      ...names,
      name,
    ])
    .option('--gateway', 'move the servers behind the one mcp tool, instead of wrapping each')
    .option('--undo', 'reverse what adopt changed')
    .option('--write', 'make the changes')
    .option('--dsh-home <folder>', 'use this instead of DSH_HOME')
    .option('--allow-skip', 'exit with 0 even if a row is blocked')
    .option('--json', 'print JSON')
    .action(async (_, self: Command) => (await import('../commands/adopt.ts')).adopt(self.optsWithGlobals()))
}
