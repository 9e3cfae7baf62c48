// Runs each `*.precomputed.ts` module at build time, and bundles the data that it exports in its place.
import { importSource } from './import-source.js'

/** `results` are the builds of those modules, whose libraries still need their licences listed. */
export function precompute(root) {
  const results = []
  const modules = new Map()

  async function evaluate(path) {
    const exported = await importSource(root, path, (result) => results.push(result))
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
