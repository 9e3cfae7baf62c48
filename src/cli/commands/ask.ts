import { readFile } from 'node:fs/promises'
import { buffer, text as readAll } from 'node:stream/consumers'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import type { Answer } from '../../gateway/answer.ts'
import { Gateway } from '../../gateway/gateway.ts'
import { configProblems } from '../../gateway/registry.ts'
import { stringifyExact, tryParseExact } from '../../protocol/digits.ts'
import { progressInWords } from '../../protocol/mcp.ts'
import { messageOf, UsageError } from '../../support/errors.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { logToStderr } from '../../support/product.ts'
import { neverKeepUnsaved } from '../../transport/auth/unsaved.ts'
import { asCommand } from '../advice.ts'
import { connectReport, resourceReport, resultReport, searchReport, statusReport } from '../reports.ts'
import { type ConfigOptions, hostFor, loadConfig } from '../setup.ts'
import { exitOnSignals } from '../signals.ts'
import { print, showActivity } from '../terminal.ts'

// The commands that are one use of the `mcp` tool.

interface Options extends ConfigOptions {
  json?: boolean
  server?: string
  allowUndeclared?: boolean
}

interface SearchOptions extends Options {
  only?: string
  regex?: boolean
  limit?: number
  offset?: number
}

export function status(options: Options): Promise<void> {
  return ask('Reading', {}, options, statusReport)
}

export function search(words: string[], options: SearchOptions): Promise<void> {
  const { server, only, regex, limit, offset } = options
  return ask(
    'Searching',
    { search: words.join(' '), server, only, regex, limit, offset },
    options,
    searchReport,
  )
}

export function describe(tool: string, options: Options): Promise<void> {
  return ask(`Describing ${tool}`, { describe: tool, server: options.server }, options, resultReport)
}

export function instructions(server: string, options: Options): Promise<void> {
  return ask(`Reading ${server}`, { instructions: server }, options, resultReport)
}

export function connect(server: string, options: Options): Promise<void> {
  return ask(`Connecting to ${server}`, { connect: server }, options, connectReport)
}

export async function call(tool: string, json: string | undefined, options: Options): Promise<void> {
  const args = await readArguments(json)
  return ask(`Calling ${tool}`, { tool, args, server: options.server }, options, resultReport)
}

export async function script(file: string, options: Options): Promise<void> {
  const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch((error: unknown) => {
    throw new UsageError(`cannot read the script ${file}: ${messageOf(error)}`)
  })
  const source = legacyHookDecode(bytes).replace(/^#!.*/, '')
  if (!source.trim()) throw new UsageError(`the script ${file} is empty. Add --help for an example.`)
  return ask('Running', { script: source }, options, resultReport)
}

export async function read(resource: string, json: string | undefined, options: Options): Promise<void> {
  const args = await readArguments(json)
  return ask(`Reading ${resource}`, { resource, args, server: options.server }, options, resourceReport)
}

export async function prompt(name: string, json: string | undefined, options: Options): Promise<void> {
  const args = await readArguments(json)
  return ask(`Getting ${name}`, { prompt: name, args, server: options.server }, options, resultReport)
}

async function ask(
  title: string,
  input: JsonObject,
  options: Options,
  report: (answer: Answer) => string | Promise<string>,
): Promise<void> {
  for (const name of ['tool', 'describe', 'connect', 'instructions', 'resource', 'prompt']) {
    if (typeof input[name] === 'string' && !input[name].trim())
      throw new UsageError('the name is empty. Add --help for examples.')
  }
  const config = await loadConfig(options)
  // Status lists these itself.
  if (report !== statusReport) for (const problem of configProblems(config)) logToStderr(problem)
  const gateway = new Gateway(config, {
    ...hostFor(options),
    formatCall: asCommand,
    takesAnyCatalog: true,
    waitsForStarts: true,
    keepsNoResults: true,
  })
  exitOnSignals()
  neverKeepUnsaved()
  const activity = showActivity(title)
  const answer = await gateway.handle(input, {
    identity: gateway,
    allowsUndeclared: options.allowUndeclared,
    onProgress: (step) => activity.update(progressInWords(step)),
  })
  activity.end()

  const failed = answer.result.isError === true
  if (options.json) print(stringifyExact(answer.data ?? answer.result, 2))
  else if (failed) print(resultReport(answer), process.stderr)
  else print(await report(answer))
  if (failed) process.exitCode = 1
  await gateway.close()
}

async function readArguments(given = '{}'): Promise<JsonObject> {
  const json = given === '-' ? await readAll(process.stdin) : given
  const args = tryParseExact(json)
  if (isObject(args)) return args
  // The parser's message would quote the arguments, which may hold a secret.
  throw new UsageError(
    `the arguments must be one JSON object, in quotes for the shell: '{"path": "notes.txt"}'`,
  )
}
