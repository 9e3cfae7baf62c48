import type { Variables } from '../config/types.ts'
import type { JsonObject } from '../support/json.ts'

/** A file beside the server's own that may hold rules about it. */
export interface RuleFile {
  file: string
  text: string
  /** Absent for prose, such as an agent's Markdown. */
  value?: unknown
  /** Whether it applies everywhere, and not only in one project. */
  isGlobal: boolean
}

/** What a client's rules mean for moving one server behind the gateway. */
export interface Rules {
  /** Tools that are denied everywhere. */
  denied?: string[]
  /** A rule that only the client can enforce. */
  obstacle?: string
}

export interface ServerMap {
  path: string[]
  /** Why its servers cannot move behind the gateway. */
  whyStay?: string
  /** What tells its servers from others of the same name, in a report. */
  place?: string
}

export interface VariableSyntax {
  /** Matches each reference. The groups `name` and `fallback` are those of an environment variable. */
  pattern: RegExp
  write(name: string, isOptional?: boolean): string
}

/** What a client documents for an entry, beyond its launch. */
export interface OptionalFields {
  cwd?: boolean
  /** Whether `type: sse` selects that transport. */
  sse?: boolean
  /** Its names for the tool filters, which have no wildcard there. */
  includeTools?: string
  excludeTools?: string
  /** What turns a server off. */
  disabled?: JsonObject
}

/** How one client writes its servers. Formats import nothing from Node, so a web page can use them. */
export interface ClientFormat {
  title: string
  /** Where its servers usually stand, for a person to read. */
  usualFile: string
  syntax: 'json' | 'toml'
  /** The key of the map of servers. */
  key: string
  /** The file's other maps of servers. */
  innerMaps?(value: unknown): ServerMap[]
  /** Absent when the client expands nothing. */
  variables?: VariableSyntax
  /** Matches the references in what `read` returns, if `variables` does not. */
  references?: RegExp
  /** The field that limits a call's time, and the longest default of the client's versions. */
  callTimeout?: { field: string; unitMs: number; defaultMs: number }
  optional?: OptionalFields
  /** Switches that pass from a moved server to the gateway's entry. */
  passedOn?: string[]
  /** Whether it keeps switches and approvals where we cannot read them. */
  hasHiddenState?: boolean
  /** An entry for a local server. `forwarded` names inherited variables that it needs, and whether each is optional. */
  local(words: string[], env?: Variables, forwarded?: Map<string, boolean>): JsonObject
  /** An entry for a streamable HTTP server, if this file can hold one. */
  remote?(url: string, headers?: Variables): JsonObject
  /** An entry under our field names. `inherits` lists variables to pass on. Other fields stay as they are. */
  read(entry: JsonObject): JsonObject
  isOff?(server: string, files: RuleFile[]): boolean
  /** A policy that goes by the server's command, which wrapping would trip or slip past. */
  commandPolicy?(files: RuleFile[]): RuleFile | undefined
  /** Why the client could not start the server once it is wrapped. */
  whyUnwrappable?(server: string, files: RuleFile[], entry: JsonObject): string | undefined
  rules?(server: string, files: RuleFile[], entry: JsonObject): Rules
  /** The files and folders of rules that one file of settings names. */
  rulePlaces?(settings: unknown): string[]
}
