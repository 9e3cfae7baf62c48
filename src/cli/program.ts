import { Command, CommanderError, Option } from 'commander'
import { messageOf, UsageError } from '../support/errors.ts'
import { configPath } from '../support/folders.ts'
import { logToStderr, PRODUCT } from '../support/product.ts'
import { defineAdopt } from './usage/adopt.ts'
import { defineAsking } from './usage/asking.ts'
import { defineLogin } from './usage/login.ts'
import { defineMeasure } from './usage/measure.ts'
import { defineServe } from './usage/serve.ts'
import { defineUi } from './usage/ui.ts'
import { defineUpkeep } from './usage/upkeep.ts'

/** Exit codes: 0 done, 1 the work failed, 2 bad usage or config. */
export async function runProgram(argv: string[]): Promise<void> {
  // A reader that has left, such as `head`, is no reason for a stack trace.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
  try {
    await buildProgram().parseAsync(argv)
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2
    } else {
      logToStderr(messageOf(error))
      process.exitCode = error instanceof UsageError ? 2 : 1
    }
  }
}

function buildProgram(): Command {
  const program = new Command(PRODUCT.name)
    .description('Makes unused MCP servers free: they sleep until called, behind one small tool.')
    .version(PRODUCT.version)
    .option('--config <file>', 'the config file, YAML or JSON')
    .addOption(new Option('--profile <name>', 'use the servers of a DSH profile').conflicts('config'))
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help for usage and examples.')
    .exitOverride()
    .addHelpText('after', overview)

  for (const define of [
    defineServe,
    defineAsking,
    defineMeasure,
    defineUi,
    defineLogin,
    defineAdopt,
    defineUpkeep,
  ])
    define(program)
  return program
}

function overview(): string {
  return `
The config is --config FILE, else LAZY_MCP_CONFIG, else ${configPath()}:

  servers:
    - serverName: memory
      command: npx
      args: [-y, "@modelcontextprotocol/server-memory"]

A client's {"mcpServers": {...}} file works too.

Examples:
  lazy-mcp search remember a fact
  lazy-mcp call memory__search_nodes '{"query": "tea"}'
  lazy-mcp serve

To make one stdio server lazy under its own tool names, put this before its command:
  lazy-mcp [--idle-timeout MINUTES] -- COMMAND [ARGS...]`
}
