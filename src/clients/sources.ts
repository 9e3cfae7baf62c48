import { existsSync } from 'node:fs'
import { basename, dirname, resolve, sep } from 'node:path'
import { readTextFile } from '../config/file.ts'
import { targetOf } from '../config-edit/draft.ts'
import { parseDocument } from '../config-edit/text/document.ts'
import { asMap } from '../config-edit/text/values.ts'
import { UsageError } from '../support/errors.ts'
import { FORMATS } from './formats/index.ts'
import type { ClientName } from './names.ts'
import { placesOf } from './places.ts'

/** One file of a client's servers. */
export interface Source {
  client: ClientName
  file: string
  /** Set for a project's file, which teammates share. */
  project?: string
}

const CLIENTS = Object.keys(FORMATS) as ClientName[]
const MANAGED =
  /(?:^|\/)managed[-_](?:mcp|settings|config)\.\w+$|^\/etc\/(?:claude-code|codex|gemini-cli|opencode)\/|\/\.(?:claude\/plugins|gemini\/extensions)\//

/** The user's files, then those of the project in the working directory. */
export function findSources(only?: ClientName): Source[] {
  const sources = (only ? [only] : CLIENTS).flatMap((client): Source[] => {
    const { user, project } = placesOf(client)
    return [
      ...user.map((file) => ({ client, file })),
      ...project.map((file) => ({ client, file: resolve(file), project: process.cwd() })),
    ].filter(({ file }) => existsSync(file))
  })
  // In the home folder, a user's file has a project file's name too.
  const targets = sources.map(({ file }) => targetOf(file))
  return sources.filter((_, at) => targets.indexOf(targets[at] ?? '') === at)
}

/** Tells whose file this is from its place, or else from what it holds. */
export function identifySource(named: string, only?: ClientName): Source {
  const file = resolve(named)
  if (MANAGED.test(file.replaceAll(sep, '/'))) {
    throw new UsageError(
      `${file}: an administrator or a plugin supplies this file, so adopt does not edit it.`,
    )
  }
  const own = CLIENTS.find((client) =>
    placesOf(client).user.some((place) => targetOf(place) === targetOf(file)),
  )
  if (own) return { client: only ?? own, file }
  for (const client of CLIENTS) {
    const name = placesOf(client).project.find((place) => file.endsWith(sep + place.replaceAll('/', sep)))
    if (name)
      return { client: only ?? client, file, project: file.slice(0, -name.length - 1) || dirname(file) }
  }
  return { client: only ?? clientByContent(file), file }
}

function clientByContent(file: string): ClientName {
  if (/\.toml$/i.test(file)) return 'codex'
  const { text } = readTextFile(file)
  const root = asMap(parseDocument(text, file, 'json').value)
  const byName: Record<string, ClientName> = {
    'claude_desktop_config.json': 'claude-desktop',
    'mcp_config.json': 'windsurf',
    'settings.json': 'gemini',
  }
  if (!root.mcpServers && root.servers) return 'vscode'
  if (!root.mcpServers && root.mcp) return 'opencode'
  return byName[basename(file)] ?? (text.includes('${env:') ? 'cursor' : 'claude-code')
}
