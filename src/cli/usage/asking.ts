import { type Command, Option } from 'commander'
import { addCommand, wholeNumber } from '../command.ts'

const SERVER_OPTION = ['--server <name>', 'look in this server only'] as const
const UNDECLARED_OPTION = ['--allow-undeclared', 'send arguments that a tool does not declare'] as const

const load = (): Promise<typeof import('../commands/ask.ts')> => import('../commands/ask.ts')

/** The commands that are one use of the `mcp` tool. */
export function defineAsking(program: Command): void {
  const add = (usage: string, description: string, ...examples: string[]): Command =>
    addCommand(program, usage, description, examples).option('--json', 'print JSON')

  add(
    'status',
    'Show each server and its catalog. Starts nothing',
    'status',
    'status --profile web --json',
  ).action(async (_, self: Command) => (await load()).status(self.optsWithGlobals()))
  add(
    'search [words...]',
    'Find tools, resources and prompts',
    'search read a file',
    'search --server memory',
    "search --regex '^get_'",
  )
    .option(...SERVER_OPTION)
    .addOption(
      new Option('--only <kind>', 'search these in place of tools').choices(['resources', 'prompts']),
    )
    .option('--regex', 'take the words as a regular expression')
    .option('--limit <count>', 'show this many hits, up to 40', wholeNumber)
    .option('--offset <count>', 'skip this many hits', wholeNumber)
    .action(async (words: string[], _, self: Command) => (await load()).search(words, self.optsWithGlobals()))
  add('describe <tool>', "Show a tool's description and input schema", 'describe memory__search_nodes')
    .option(...SERVER_OPTION)
    .action(async (tool: string, _, self: Command) => (await load()).describe(tool, self.optsWithGlobals()))
  add('instructions <server>', "Show a server's usage notes", 'instructions everything').action(
    async (server: string, _, self: Command) => (await load()).instructions(server, self.optsWithGlobals()),
  )
  add(
    'call <tool> [json]',
    'Start a server, call one tool, and stop the server',
    `call everything__echo '{"message": "hi"}'`,
    'call echo - < args.json',
  )
    .option(...SERVER_OPTION)
    .option(...UNDECLARED_OPTION)
    .action(async (tool: string, json: string | undefined, _, self: Command) =>
      (await load()).call(tool, json, self.optsWithGlobals()),
    )
  add(
    'script <file>',
    'Run JavaScript that calls tools, and print what it returns',
    'script copy-rows.js',
    `script - <<< 'return (await call("everything__echo", {message: "hi"})).text'`,
  )
    .option(...UNDECLARED_OPTION)
    .action(async (file: string, _, self: Command) => (await load()).script(file, self.optsWithGlobals()))
  add(
    'read <uri> [json]',
    'Read a resource, or fill in a template and read that',
    'read file:///notes.txt',
    `read 'users://{id}' '{"id": 7}'`,
  )
    .option(...SERVER_OPTION)
    .action(async (uri: string, json: string | undefined, _, self: Command) =>
      (await load()).read(uri, json, self.optsWithGlobals()),
    )
  add('prompt <name> [json]', 'Get a prompt', `prompt everything__args-prompt '{"city": "Oslo"}'`)
    .option(...SERVER_OPTION)
    .action(async (name: string, json: string | undefined, _, self: Command) =>
      (await load()).prompt(name, json, self.optsWithGlobals()),
    )
  add('connect <server>', 'Start a server once, and refresh its catalog', 'connect memory').action(
    async (server: string, _, self: Command) => (await load()).connect(server, self.optsWithGlobals()),
  )
}
