// Bundles the entry points into dist/. The package has no dependencies at run time.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, posix, relative, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import { buildWeb } from './build-web.js'
import { licences } from './licences.js'
import { precompute } from './precompute.js'
import { writeTypes } from './write-types.js'

const root = fileURLToPath(new URL('..', import.meta.url))
const dist = join(root, 'dist')

/** The SDK's default schema validator is Ajv, which is slow to load and which we never call. */
const lightValidator = {
  name: 'light-validator',
  setup(bundler) {
    bundler.onResolve({ filter: /^@modelcontextprotocol\/\w+\/_shims$/ }, ({ path }) => ({
      path,
      namespace: 'shims',
    }))
    bundler.onLoad({ filter: /./, namespace: 'shims' }, ({ path }) => ({
      resolveDir: root,
      contents: `
        export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '${path.replace('_shims', 'validators/cf-worker')}'
        export const CORS_IS_POSSIBLE = false
        export const process = globalThis.process`,
    }))
  },
}

const precomputed = precompute(root)

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // Names stay, so that a stack can be read. With --enable-source-maps it has our files and lines too.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  sourcemap: true,
  sourcesContent: false,
  metafile: true,
  legalComments: 'none',
  logLevel: 'warning',
}

const modules = {
  ...common,
  entryPoints: {
    plugin: 'src/dsh/plugin.ts',
    reload: 'src/dsh/reload/plugin.ts',
    library: 'src/library/index.ts',
    'adopt-bin': 'src/cli/adopt-bin.ts',
  },
  outdir: dist,
  format: 'esm',
  splitting: true,
  // Named by content, so that a host that outlives an upgrade never loads a part of the new build.
  chunkNames: 'chunks/[name]-[hash]',
  assetNames: 'chunks/[name]-[hash]',
  loader: { '.sh': 'file' },
  plugins: [lightValidator, precomputed.plugin],
  // Bundled CommonJS libraries expect these.
  banner: {
    js: "const require=globalThis.process.getBuiltinModule('module').createRequire(import.meta.url),__filename=import.meta.filename;",
  },
}

/** The thread that runs scripts, with QuickJS inside it. */
const worker = {
  ...common,
  entryPoints: { 'script-worker': 'src/gateway/script/worker.ts' },
  entryNames: 'chunks/[name]-[hash]',
  outdir: dist,
  format: 'esm',
  loader: { '.wasm': 'binary' },
  banner: modules.banner,
}

/** What the command loads only for other work than wrapping. All the rest is in its one file. */
const LOADED_LATER = ['src/cli/program.ts', 'src/transport/npx/plan.ts']

/** Points those imports at the chunks that the modules' build has made of them. */
const chunksOf = ({ outputs }) => ({
  name: 'chunks',
  setup(bundler) {
    bundler.onResolve({ filter: /\.ts$/ }, ({ path, resolveDir, kind }) => {
      const source = relative(root, resolve(resolveDir, path)).replaceAll('\\', '/')
      if (kind !== 'dynamic-import' || !LOADED_LATER.includes(source)) return undefined
      const chunk = Object.keys(outputs).find((output) => outputs[output].entryPoint === source)
      return { path: `./${posix.relative('dist', chunk)}`, external: true }
    })
  },
})

/** CommonJS and one file, because Node starts that sooner, and a wrapper starts once for each server. */
const bin = {
  ...common,
  entryPoints: ['src/cli/bin.ts'],
  outfile: join(dist, 'lazy-mcp.cjs'),
  format: 'cjs',
  banner: { js: '#!/usr/bin/env node' },
}

rmSync(dist, { recursive: true, force: true })
const web = await buildWeb(root, dist)
const page = readFileSync(join(dist, 'builder.html'), 'utf8')
const thread = await build(worker)
const threadFile = posix.basename(Object.keys(thread.metafile.outputs).find((name) => name.endsWith('.js')))
const define = { BUILT_PAGE: JSON.stringify(page), SCRIPT_WORKER: JSON.stringify(threadFile) }
const chunks = await build({ ...modules, define })
const results = [...web, thread, chunks, await build({ ...bin, plugins: [chunksOf(chunks.metafile)] })]
const scripts = readdirSync(join(dist, 'chunks')).filter((name) => name.endsWith('.sh'))
for (const file of [bin.outfile, ...scripts.map((name) => join(dist, 'chunks', name))]) chmodSync(file, 0o755)
writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), licences(root, [...results, ...precomputed.results]))
await writeTypes(root, dist)
