import { copyFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'

/** Writes what editors read: the library's declarations, and the config file's JSON Schema. */
export async function writeTypes(root, dist) {
  copyFileSync(join(root, 'src/library/api.d.ts'), join(dist, 'library.d.ts'))
  const { outputFiles } = await build({
    entryPoints: [join(root, 'src/config/json-schema.ts')],
    bundle: true,
    format: 'esm',
    write: false,
  })
  const { configJsonSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`)
  writeFileSync(join(dist, 'config.schema.json'), `${JSON.stringify(configJsonSchema(), null, 2)}\n`)
}
