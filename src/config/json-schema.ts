import {
  type JsonSchema,
  type OverrideActionContext,
  type OverrideSchemaContext,
  toJsonSchema,
} from '@valibot/to-json-schema'
import type * as v from 'valibot'
import { OAUTH, OUTPUT_GUARD, RECONNECT, SERVER, SETTINGS } from './descriptions.ts'
import { CLIENT_FIELDS, CLIENT_SPELLINGS } from './entries.ts'
import { FLAGS, flag, names, words } from './fields.ts'
import {
  asSwitchable,
  oauthSchema,
  outputGuardSchema,
  reconnectSchema,
  serverSchema,
  settingsSchema,
} from './schema.ts'

const DESCRIPTIONS = new Map<unknown, Record<string, string>>([
  [settingsSchema, SETTINGS],
  [serverSchema, SERVER],
  [oauthSchema, OAUTH],
  [reconnectSchema, RECONNECT],
  [outputGuardSchema, OUTPUT_GUARD],
])

/** Text with a `${VAR}` in it can be judged only once that is filled in. */
const VARIABLE = '\\$\\{'

const textLike = (pattern: string): JsonSchema => ({ type: 'string', pattern: `${pattern}|${VARIABLE}` })

const FLAG: JsonSchema = {
  anyOf: [
    { type: 'boolean' },
    { type: 'integer', minimum: 0, maximum: 1 },
    textLike(`^(?:${Object.keys(FLAGS).join('|')})$`),
  ],
}

/** The config file's schema for editors. Only the build loads this. */
export function configJsonSchema(): JsonSchema {
  const { additionalProperties: _open, properties, ...top } = convert(settingsSchema)
  const { idleWindowMs: _fromCode, ...settings } = properties ?? {}
  const entry = { $ref: '#/definitions/server' }
  const servers: JsonSchema = {
    description: 'The servers: a list of entries, or a map from each name to its entry.',
    type: ['array', 'object', 'null'],
    items: { type: 'object', allOf: [entry], required: ['serverName'] },
    additionalProperties: entry,
  }
  return {
    ...top,
    title: 'lazy-mcp config',
    properties: { ...settings, servers, mcpServers: servers },
    // A client's file holds the client's other settings too.
    if: { required: ['mcpServers'] },
    else: { propertyNames: { anyOf: [{ enum: [...Object.keys(settings), 'servers'] }, { pattern: OWN }] } },
    definitions: { server: serverEntry() },
  }
}

/** Names that are the user's own. */
const OWN = '^(?:x-|\\$)'

function serverEntry(): JsonSchema {
  const { $schema: _draft, required: _name, properties = {}, ...entry } = convert(serverSchema)
  const transport = properties.transport as JsonSchema
  transport.anyOf?.push(textLike('^(?:http|streamable_?[Hh]ttp)$'))
  const reachedBy = ['command', 'url', 'disabled', 'enabled']
  for (const name of CLIENT_FIELDS) properties[name] = { description: "A client's own field. It is ignored." }
  for (const [theirs, ours] of Object.entries(CLIENT_SPELLINGS)) {
    properties[theirs] = { ...(properties[ours] as JsonSchema), description: `The same as ${ours}.` }
    if (ours === 'url') reachedBy.push(theirs)
  }
  properties.enabled = { type: 'boolean', description: 'The opposite of disabled.' }
  // A YAML merge may bring the command.
  properties['<<'] = { description: 'Takes the fields of a YAML anchor.' }
  return { ...entry, properties, anyOf: [...reachedBy, '<<'].map((name) => ({ required: [name] })) }
}

function convert(schema: v.GenericSchema): JsonSchema {
  // Transformations and checks in code have no JSON form. The loader still makes them.
  return toJsonSchema(schema, { typeMode: 'output', errorMode: 'ignore', overrideSchema, overrideAction })
}

function overrideSchema({ valibotSchema, jsonSchema }: OverrideSchemaContext): JsonSchema | undefined {
  if (valibotSchema === flag.pipe[0]) return structuredClone(FLAG)
  if (valibotSchema.type === 'nullish' && 'wrapped' in valibotSchema) {
    const { anyOf = [], ...rest } = jsonSchema
    return { ...rest, anyOf: [...anyOf, ...shortForms(valibotSchema.wrapped, anyOf[0] as JsonSchema)] }
  }
  const descriptions = DESCRIPTIONS.get(valibotSchema)
  if (!descriptions) return undefined
  const described = Object.entries(jsonSchema.properties ?? {}).map(([name, field]) => [
    name,
    { description: descriptions[name], ...(field as JsonSchema) },
  ])
  return {
    ...jsonSchema,
    properties: Object.fromEntries(described),
    // The converter counts a field with a default as always there, which is so only after loading.
    required: undefined,
    patternProperties: { [OWN]: true },
    additionalProperties: false,
  }
}

/** What the loader also takes for a field, and turns into its full form. */
function shortForms(field: unknown, full: JsonSchema): JsonSchema[] {
  if (field === words || field === names) return [{ type: 'string' }]
  if ((field as { pipe?: unknown[] }).pipe?.includes(asSwitchable)) return [FLAG]
  if (full.type === 'number') return [textLike('^\\d*\\.?\\d+$')]
  if (full.enum) return [{ type: 'string', pattern: VARIABLE }]
  // A map of word lists takes one word for a list, too.
  const values = full.additionalProperties
  return typeof values === 'object' && values.type === 'array'
    ? [{ type: 'object', additionalProperties: { anyOf: [values, { type: 'string' }] } }]
    : []
}

function overrideAction({ valibotAction, jsonSchema }: OverrideActionContext): JsonSchema | undefined {
  if (!('requirement' in valibotAction && valibotAction.requirement instanceof RegExp)) return undefined
  return { ...jsonSchema, allOf: undefined, pattern: `${valibotAction.requirement.source}|${VARIABLE}` }
}
