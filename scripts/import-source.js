import { dirname, resolve } from 'node:path'
import { build } from 'esbuild'

/** Imports a TypeScript file of ours into the build, which Node 20 cannot do itself. `onBuilt` sees what it took. */
export async function importSource(root, file, onBuilt) {
  const result = await build({
    absWorkingDir: root,
    entryPoints: [file],
    bundle: true,
    platform: 'node',
    format: 'esm',
    // For a module that reads the files beside it.
    define: { 'import.meta.dirname': JSON.stringify(dirname(resolve(root, file))) },
    metafile: true,
    write: false,
  })
  onBuilt?.(result)
  return import(`data:text/javascript,${encodeURIComponent(result.outputFiles[0].text)}`)
}
