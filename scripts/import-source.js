import { build } from 'esbuild'

/** Imports a TypeScript file of ours into the build, which Node 20 cannot do itself. */
export async function importSource(file) {
  const options = { bundle: true, platform: 'node', mainFields: ['module', 'main'], format: 'esm' }
  const { outputFiles } = await build({ ...options, entryPoints: [file], write: false })
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`)
}
