// Runs each `*.precomputed.ts` module at build time, and bundles the data that it exports in its place.
import { build } from 'esbuild'

/** `results` are the builds of those modules, whose libraries still need their licences listed. */
export function precompute(root) {
  const results = []
  const modules = new Map()

  async function evaluate(path) {
    const result = await build({
      absWorkingDir: root,
      entryPoints: [path],
      bundle: true,
      platform: 'node',
      format: 'esm',
      metafile: true,
      write: false,
    })
    results.push(result)
    const exported = await import(`data:text/javascript,${encodeURIComponent(result.outputFiles[0].text)}`)
    return Object.entries(exported)
      .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)}`)
      .join('\n')
  }

  const plugin = {
    name: 'precompute',
    setup(bundler) {
      bundler.onLoad({ filter: /\.precomputed\.ts$/ }, async ({ path }) => {
        if (!modules.has(path)) modules.set(path, evaluate(path))
        return { contents: await modules.get(path) }
      })
    },
  }
  return { plugin, results }
}
