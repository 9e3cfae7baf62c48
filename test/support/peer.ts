import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readLines } from '../../src/protocol/lines.ts'

export const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': { name: 'test', version: '1' },
}

/** An MCP client over stdio that hides nothing: it keeps every line, and sends what it is given. */
export class Peer {
  readonly child: ChildProcessWithoutNullStreams
  readonly exited: Promise<unknown[]>
  /** Left empty by a benchmark, which sets `keeps` to false. */
  readonly lines: string[] = []
  readonly messages: any[] = []
  keeps = true
  stderr = ''
  onMessage?: (message: any) => void
  #nextId = 0
  #waiting = new Map<unknown, (message: any) => void>()

  constructor([command, ...args]: string[], options: { env?: NodeJS.ProcessEnv; cwd?: string } = {}) {
    this.child = spawn(command, args, options)
    this.exited = once(this.child, 'close')
    this.child.stdin.on('error', () => {})
    this.child.stderr.on('data', (chunk) => {
      this.stderr += chunk
    })
    readLines(this.child.stdout, { line: (bytes) => this.#receive(bytes.toString()) })
  }

  get pid() {
    return this.child.pid!
  }

  send(message: object | string) {
    this.child.stdin.write(
      `${typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message })}\n`,
    )
  }

  /** Resolves with the whole response. */
  answerTo(id: unknown): Promise<any> {
    return new Promise((resolve) => this.#waiting.set(id, resolve))
  }

  request(method: string, params?: object, id: unknown = this.#nextId++) {
    this.send({ id, method, params })
    return this.answerTo(id)
  }

  async initialize(capabilities = {}, protocolVersion = '2025-11-25') {
    const clientInfo = { name: 'test', version: '1' }
    const response = await this.request('initialize', { protocolVersion, capabilities, clientInfo })
    this.send({ method: 'notifications/initialized' })
    return response
  }

  async call(name: string, args: unknown = {}) {
    const { result, error } = await this.request('tools/call', { name, arguments: args })
    if (error) throw new Error(error.message)
    return result
  }

  mcp(input: unknown = {}) {
    return this.call('mcp', input)
  }

  /** The text of an `mcp` answer. */
  async ask(input: unknown = {}) {
    return textOf(await this.mcp(input))
  }

  async toolNames(): Promise<string[]> {
    return (await this.request('tools/list')).result.tools.map((tool) => tool.name)
  }

  notifications(method: string) {
    return this.messages.filter((message) => message.method === method)
  }

  async close() {
    this.child.stdin.end()
    return this.exited
  }

  #receive(line: string) {
    const parsed = JSON.parse(line)
    if (this.keeps) this.lines.push(line)
    for (const message of [parsed].flat()) {
      if (this.keeps) this.messages.push(message)
      this.onMessage?.(message)
      if (message.method) continue
      this.#waiting.get(message.id)?.(message)
      this.#waiting.delete(message.id)
    }
  }
}

export function textOf(result): string {
  return result.content.flatMap((block) => block.text ?? []).join('\n')
}
