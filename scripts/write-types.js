import { copyFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { importSource } from './import-source.js'

/** Writes what editors read: the library's declarations, and the config file's JSON Schema. */
export async function writeTypes(root, dist) {
  copyFileSync(join(root, 'src/library/api.d.ts'), join(dist, 'library.d.ts'))
  const { configJsonSchema } = await importSource(root, './src/config/json-schema.ts')
  writeFileSync(join(dist, 'config.schema.json'), `${JSON.stringify(configJsonSchema(), null, 2)}\n`)
}
