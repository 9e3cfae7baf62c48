import type { Command } from 'commander'
import { addCommand } from '../command.ts'

export function defineServe(program: Command): void {
  addCommand(program, 'serve', 'Serve the mcp tool to an MCP client, on stdio', [
    'serve --config servers.yml',
  ]).action(async (_, self: Command) => (await import('../commands/serve.ts')).serve(self.optsWithGlobals()))
}
