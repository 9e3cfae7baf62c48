import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { type ParseError, parse as parseLeniently } from 'jsonc-parser'
import { readTextFile } from '../config/file.ts'
import { isDirectory } from '../config/locate.ts'
import { type Draft, targetOf } from '../config-edit/draft.ts'
import { parseDocument } from '../config-edit/text/document.ts'
import { asMap } from '../config-edit/text/values.ts'
import { expandHome } from '../support/folders.ts'
import type { RuleFile } from './format.ts'
import { FORMATS } from './formats/index.ts'
import { placesOf } from './places.ts'
import type { Source } from './sources.ts'

const SETTINGS = /\.(?:jsonc?|toml)$/i
const RULE_TEXT = /\.(?:md|toml|jsonc?|[jt]s)$/i

/**
 * The files that may hold rules about a source's servers. Wrapping needs only the user's settings. Moving needs
 * agents too, and the files of every project that the client remembers.
 */
export function readRuleFiles({ client, project }: Source, draft: Draft, isMoving: boolean): RuleFile[] {
  const { isOff, commandPolicy, rulePlaces } = FORMATS[client]
  if (!isMoving && !isOff && !commandPolicy) return []
  const places = placesOf(client)
  const remembered = Object.keys(asMap(draft.get(['projects'])))
  const projects = isMoving ? [process.cwd(), ...remembered] : []
  const { file, text, value } = draft.before
  const files = new Map<string, RuleFile>([[file, { file, text, value, isGlobal: !project }]])
  const add = (place: string, isGlobal: boolean): void => {
    if (!existsSync(place) || files.has(targetOf(place))) return
    if (SETTINGS.test(place)) files.set(targetOf(place), readSettings(place, isGlobal, isMoving))
    else if (isMoving) for (const inner of textsUnder(place, isGlobal)) files.set(inner.file, inner)
  }
  for (const place of [...(isMoving ? places.user : []), ...places.userRules]) add(place, true)
  for (const folder of projects.filter((one) => existsSync(one))) {
    for (const place of [...places.project, ...places.projectRules]) add(join(folder, place), false)
  }
  const named = isMoving && rulePlaces ? [...files.values()].flatMap((one) => rulePlaces(one.value)) : []
  const more = named.flatMap((place) => textsUnder(resolve(expandHome(place)), true))
  // The editor's own map of servers names each of them, and is no rule.
  return [...files.values(), ...more].filter((one) => client !== 'vscode' || !asMap(one.value).servers)
}

function readSettings(file: string, isGlobal: boolean, isMoving: boolean): RuleFile {
  const { text } = readTextFile(file, 64)
  const value = /\.toml$/i.test(file)
    ? parseDocument(text, file, 'toml').value
    : readJson(text, file, isMoving)
  return { file, text, value: value ?? {}, isGlobal }
}

/** We never edit these, so a key may appear twice. Broken syntax may hide a denial, which a move would then drop. */
function readJson(text: string, file: string, isMoving: boolean): unknown {
  const errors: ParseError[] = []
  const value: unknown = parseLeniently(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  return isMoving && errors.length > 0 ? parseDocument(text, file, 'json').value : value
}

/** The files in a folder, or the one file that `place` is. */
export function textsUnder(place: string, isGlobal: boolean, names = RULE_TEXT): RuleFile[] {
  const inner = isDirectory(place) ? readdirSync(place, { recursive: true, encoding: 'utf8' }) : ['']
  return inner
    .filter((name) => !name.includes('node_modules'))
    .map((name) => join(place, name))
    .filter((file) => names.test(file))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => ({ file, text: readFileSync(file, 'utf8'), isGlobal }))
}
