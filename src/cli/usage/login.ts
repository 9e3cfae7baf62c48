import type { Command } from 'commander'
import { addCommand } from '../command.ts'

const load = (): Promise<typeof import('../commands/login.ts')> => import('../commands/login.ts')

export function defineLogin(program: Command): void {
  addCommand(program, 'login <server>', 'Sign in to a remote server', [
    'login tracker',
    'login tracker --no-open --profile web',
  ])
    .option('--no-open', 'only print the address to open')
    .action(async (server: string, _, self: Command) => (await load()).login(server, self.optsWithGlobals()))
  addCommand(program, 'logout <server>', 'Sign out of a remote server', ['logout tracker']).action(
    async (server: string, _, self: Command) => (await load()).logout(server, self.optsWithGlobals()),
  )
}
