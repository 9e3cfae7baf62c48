import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { vi } from 'vitest'
import { commit } from '../../src/adopt/commit.ts'
import type { AdoptOptions } from '../../src/adopt/plan.ts'
import { planRun } from '../../src/adopt/plan-run.ts'
import { parseDocument, type SyntaxName } from '../../src/config-edit/text/document.ts'
import type { RunOptions, Workspace } from '../support/workspace.ts'

const MAC = process.platform === 'darwin'
export const APP_DATA = MAC ? 'home/Library/Application Support' : 'home/.config'
export const CONFIG = MAC
  ? 'home/Library/Preferences/lazy-mcp/config.yml'
  : 'home/.config/lazy-mcp/config.yml'
export const RECORD = `${MAC ? APP_DATA : 'home/.local/share'}/lazy-mcp/adopt-undo.json`

export function read(file: string) {
  return readFileSync(file, 'utf8')
}

export function parsed(file: string, syntax: SyntaxName = file.endsWith('.toml') ? 'toml' : 'config'): any {
  return parseDocument(read(file).replace(/^\ufeff/, ''), file, syntax).value
}

/** The text of each file under a folder. */
export function snapshot(folder: string, skipped = /^$/) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  const files = names.filter((name) => !skipped.test(name) && statSync(join(folder, name)).isFile())
  return Object.fromEntries(files.map((name) => [name, read(join(folder, name))]))
}

export function adopt(w: Workspace, args: string[] = [], options?: RunOptions) {
  return w.cli(['adopt', ...args], options)
}

export async function adoptJson(w: Workspace, args: string[] = [], options?: RunOptions) {
  const { code, stdout, stderr } = await adopt(w, ['--json', ...args], options)
  if (!stdout) throw new Error(stderr)
  return { code, ...JSON.parse(stdout) }
}

/** Runs `work` in this process, with the workspace's home as the only one that adopt can find. */
export async function inHome<T>(w: Workspace, work: () => Promise<T>) {
  for (const name of Object.keys(process.env)) {
    if (/^(?:XDG_|DSH_|LAZY_MCP_|CLAUDE_|CODEX_|GEMINI_|OPENCODE_)|APPDATA$/.test(name))
      vi.stubEnv(name, undefined)
  }
  vi.stubEnv('HOME', w.env.HOME)
  // The OS folders library has read the real home already.
  vi.stubEnv('LAZY_MCP_DATA_DIR', w.path(RECORD, '..'))
  vi.stubEnv('LAZY_MCP_CONFIG', w.path(CONFIG))
  try {
    return await work()
  } finally {
    vi.unstubAllEnvs()
  }
}

export async function writeInProcess(options: AdoptOptions) {
  const plan = await planRun(options)
  await commit(plan)
  return plan
}
