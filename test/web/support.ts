import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type Browser, chromium, type Page } from 'playwright-core'
import which from 'which'
import { LAZY_MCP, ROOT } from '../support/paths.ts'
import type { RunOptions, Workspace } from '../support/workspace.ts'

export const CHROMIUM = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => which.sync(name, { nothrow: true }))
  .find(Boolean)

export const BUILDER_URL = pathToFileURL(join(ROOT, 'dist/builder.html')).href

export function launchBrowser() {
  if (!CHROMIUM) throw new Error('Chromium is not on PATH.')
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-sync']
  return chromium.launch({ executablePath: CHROMIUM, args })
}

export async function newPage(browser: Browser, options: object = {}) {
  const permissions = ['clipboard-read', 'clipboard-write']
  const context = await browser.newContext({ locale: 'en-US', permissions, ...options })
  context.setDefaultTimeout(30_000)
  return context.newPage()
}

/** Starts a program, and waits for it to print a URL. */
export async function startPrinting(w: Workspace, [command, ...args]: string[], options: RunOptions = {}) {
  const child = spawn(command, args, { env: { ...w.env, ...options.env }, cwd: w.folder })
  const exited = new Promise((resolve) => child.on('exit', resolve))
  w.onDispose(() => child.kill() && exited)
  let output = ''
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk
        const found = /(http:\/\/127\.0\.0\.1:\S+)\s/.exec(output)
        if (found) resolve(found[1])
      })
    }
    void exited.then(() => reject(new Error(output)))
  })
  return { url, output: () => output }
}

/** Starts `lazy-mcp ui` over a file, a config or a list of servers. */
export async function startUi(w: Workspace, config: object | string, options: RunOptions = {}) {
  const file = typeof config === 'string' ? config : w.config(config)
  const { url } = await startPrinting(w, [...LAZY_MCP, 'ui', '--no-open', '--config', file], options)
  const { origin, hash } = new URL(url)
  const token = hash.slice('#token='.length)
  return { url, origin, token, file, call: (name: string, input = {}) => post(origin, token, name, input) }
}

export async function post(origin: string, token: string, call: string, input: object = {}) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const response = await fetch(`${origin}/ui/${call}`, {
    method: 'POST',
    headers,
    body: JSON.stringify(input),
  })
  return { status: response.status, ...((await response.json()) as { value?: any; error?: any }) }
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
export const field = (page: Page, name: string) => page.getByLabel(name, { exact: true })

export async function paste(page: Page, text: string | object) {
  await button(page, 'Paste a config').click()
  await field(page, 'Pasted text').fill(typeof text === 'string' ? text : JSON.stringify(text))
  await button(page, 'Fill the form').click()
}

export async function outputAs(page: Page, format: string) {
  await field(page, 'Format').selectOption(format)
  return (await field(page, 'Output').textContent()) ?? ''
}

export function row(page: Page, server: string) {
  return page
    .locator('tbody')
    .filter({ has: page.getByRole('rowheader', { name: new RegExp(`^${server}\\b`) }) })
}

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8')

/** Every fault that axe finds, of any weight. */
export async function axeFaults(page: Page): Promise<string[]> {
  await page.evaluate(AXE)
  const { violations }: any = await page.evaluate('axe.run({ preload: false })')
  return violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target).join(' | ')}`)
}

/** Servers with made-up tools, which share one list. */
export function manyServers(w: Workspace, servers: number, toolsEach: number) {
  const tools = Array.from({ length: toolsEach }, (_, at) => ({
    name: `read_record_${at}`,
    description: `Read one record of kind ${at} from the store, by its id.`,
    inputSchema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
  }))
  const toolsFile = w.write(`tools-${toolsEach}.json`, tools)
  return Array.from({ length: servers }, (_, at) => w.scripted(`s${at}`, { toolsFile }))
}

/** Lists every server, four at a time. */
export async function listAll(ui: Awaited<ReturnType<typeof startUi>>, servers: { serverName: string }[]) {
  const queue = [...servers]
  const work = async () => {
    for (let next = queue.pop(); next; next = queue.pop())
      await ui.call('act', { action: 'refresh', server: next.serverName })
  }
  await Promise.all([work(), work(), work(), work()])
}
