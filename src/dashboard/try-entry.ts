import { stripVTControlCharacters } from 'node:util'
import * as v from 'valibot'
import type { Catalog } from '../catalog/catalog.ts'
import { signature, summary } from '../catalog/signature.ts'
import { resolveConfig } from '../config/resolve.ts'
import { expandVariables } from '../config/variables.ts'
import { asList, asMap } from '../config-edit/text/values.ts'
import type { Backend } from '../gateway/backend.ts'
import type { GatewayHost } from '../gateway/context.ts'
import { Gateway } from '../gateway/gateway.ts'
import { withStructureInWords } from '../gateway/plain-content.ts'
import { bounded } from '../measure/bounded.ts'
import { residentBytes } from '../measure/memory.ts'
import { restoreDigits } from '../protocol/digits.ts'
import { isTextBlock, type Tool } from '../protocol/mcp.ts'
import { messageOf } from '../support/errors.ts'
import { isObject, type JsonObject, mapStrings } from '../support/json.ts'
import type { Secrets } from '../support/secrets.ts'
import type { TestReport, TriedTool } from './protocol.ts'
import { nativeBytes } from './usage.ts'

const TEST = v.object({
  server: v.custom<JsonObject>(isObject),
  call: v.optional(v.object({ tool: v.string(), args: v.string() })),
})
const MAX_STDERR_LINES = 200
const MAX_LINE_LENGTH = 2000
const MAX_ANSWER_LENGTH = 100_000
const BLANKS: JsonObject = { number: 0, integer: 0, boolean: false, array: [], object: {} }

/** Starts an entry, lists its tools or makes one call, and stops it. Nothing outlasts the request. */
export async function tryEntry(
  input: unknown,
  host: GatewayHost,
  secrets: Secrets,
  signal?: AbortSignal,
): Promise<TestReport> {
  const { server, call } = v.parse(TEST, input)
  // `debug` hands us its stderr, with secrets masked.
  const entry = { ...server, disabled: false, debug: true }
  const config = resolveConfig({ servers: [entry] }, { locate: () => 'The entry', environment: process.env })
  for (const [name, value] of Object.entries(expandVariables(entry, process.env).used))
    secrets.addConfigured(name, value)
  if (config.inactive[0]) return { error: secrets.mask(config.inactive[0].problem ?? ''), stderr: '' }

  const lines: string[] = []
  const log = (line: string): void => {
    lines.push(stripVTControlCharacters(line.replace(/^\[[\w-]+\] /, '').slice(0, MAX_LINE_LENGTH)))
    if (lines.length > MAX_STDERR_LINES) lines.shift()
  }
  const servers = config.servers.map((one) => bounded(one))
  const gateway = new Gateway({ ...config, servers }, { ...host, log, logFailure: undefined })
  const backend = gateway.registry.backends[0] as Backend
  secrets.shareWith(backend.secrets)
  signal?.addEventListener('abort', () => void gateway.close())
  try {
    const found = await start(backend, secrets)
    const report = call ? { answer: await callOnce(gateway, backend, call, signal) } : { found }
    return { ...report, stderr: lines.join('\n') }
  } catch (error) {
    const cause = backend.upstream.recovery.lastError ?? backend.secrets.mask(messageOf(error))
    return { error: cause.replace(/\nIts last std.*/s, ''), stderr: lines.join('\n') }
  } finally {
    void gateway.close()
  }
}

async function start(backend: Backend, secrets: Secrets): Promise<TestReport['found']> {
  const launchedAt = performance.now()
  const { transport, readyAt = launchedAt } = await backend.wake('gateway')
  const catalog = backend.catalog as Catalog
  return {
    startMs: Math.round(readyAt - launchedAt),
    bytes: nativeBytes(catalog),
    memoryBytes: transport?.pid === undefined ? null : await residentBytes(transport.pid),
    tools: catalog.tools.map((tool) => toTried(masked(tool, secrets))),
  }
}

async function callOnce(
  gateway: Gateway,
  { name, secrets }: Backend,
  call: { tool: string; args: string },
  signal?: AbortSignal,
): Promise<TestReport['answer']> {
  const calledAt = performance.now()
  const { result } = await gateway.handle({ ...call, server: name }, { identity: {}, signal })
  const ms = Math.round(performance.now() - calledAt)
  const blocks = withStructureInWords(result).map((block) =>
    isTextBlock(block) ? block.text : `[${block.type}]`,
  )
  const text = secrets.mask(blocks.join('\n'))
  const shown = text.length > MAX_ANSWER_LENGTH ? `${text.slice(0, MAX_ANSWER_LENGTH)}…` : text
  return { text: shown, isError: result.isError === true, ms }
}

/** The name stays, since a call needs it. */
function masked(tool: Tool, secrets: Secrets): Tool {
  const json = JSON.stringify(tool)
  if (secrets.mask(json) === json) return tool
  return { ...mapStrings(tool, (text) => secrets.mask(text)), name: tool.name }
}

function toTried(tool: Tool): TriedTool {
  const { required, properties } = asMap(tool.inputSchema)
  const blankOf = (name: unknown): unknown =>
    BLANKS[String(asMap(asMap(properties)[String(name)]).type)] ?? ''
  return {
    name: tool.name,
    signature: restoreDigits(signature(tool)),
    description: summary(tool),
    example: JSON.stringify(Object.fromEntries(asList(required).map((name) => [name, blankOf(name)]))),
  }
}
