import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import { ROOT } from '../support/paths.ts'

export const SCHEMA = JSON.parse(readFileSync(join(ROOT, 'dist/config.schema.json'), 'utf8'))

const validate = new Ajv({ strictTypes: false, allowMatchingProperties: true }).compile(SCHEMA)

export function schemaErrors(config: unknown) {
  return validate(config) ? [] : validate.errors!
}
