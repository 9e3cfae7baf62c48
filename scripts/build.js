// Bundles the entry points into dist/. The package has no dependencies at run time.
import { chmodSync, copyFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import { buildProgram, writeBytecode } from './build-program.js'
import { buildWeb } from './build-web.js'
import { importSource } from './import-source.js'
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
const { runtimeId } = await importSource(root, './src/cli/runtime.ts')

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  minify: true,
  metafile: true,
  define: { BUILT_BY: JSON.stringify(runtimeId()) },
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
    reaper: 'src/upstream/process/reaper.ts',
  },
  outdir: dist,
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  plugins: [lightValidator, precomputed.plugin],
  // Bundled CommonJS libraries expect these.
  banner: {
    js: "const require=process.getBuiltinModule('module').createRequire(import.meta.url),__filename=import.meta.filename;",
  },
}

/** Keeps modules that are imported on demand out of a bundle, so that they are not even read until then. */
const loadLater = (outputs) => ({
  name: 'load-later',
  setup(bundler) {
    bundler.onResolve({ filter: /\.ts$/ }, ({ path, kind }) => {
      const output = kind === 'dynamic-import' && outputs[basename(path)]
      return output ? { path: output, external: true } : undefined
    })
  },
})

/** For a default import of one of Node's modules, esbuild would first copy each of its properties. */
const plainBuiltins = {
  name: 'plain-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path, importer }) =>
      importer.includes('env-paths') ? { path, namespace: 'builtin' } : undefined,
    )
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `export default require('${path}')`,
    }))
  },
}

/** The wrapper's path is CommonJS, because Node starts that a few milliseconds sooner. */
const commonJs = {
  ...common,
  format: 'cjs',
  define: { ...common.define, 'import.meta.filename': '__filename', 'import.meta.dirname': '__dirname' },
}

const bin = {
  ...commonJs,
  entryPoints: ['src/cli/bin.ts'],
  outfile: join(dist, 'lazy-mcp.cjs'),
  banner: { js: '#!/usr/bin/env node' },
}

/** One function, which the bin compiles from bytecode and calls. */
const wrapper = {
  ...commonJs,
  entryPoints: ['src/cli/wrap.ts'],
  outfile: join(dist, 'wrapper.js'),
  banner: { js: '(function(require){const module={};' },
  footer: { js: 'return module.exports})' },
  supported: { 'dynamic-import': false },
  plugins: [
    plainBuiltins,
    loadLater({ 'wrapped-server.ts': './wrapped-server.cjs', 'record.ts': './record.cjs' }),
  ],
}

const awakeWrapper = {
  ...commonJs,
  entryPoints: { 'wrapped-server': 'src/cli/wrapped-server.ts', record: 'src/catalog/record.ts' },
  outdir: dist,
  outExtension: { '.js': '.cjs' },
}

rmSync(dist, { recursive: true, force: true })
const results = await Promise.all([modules, bin, wrapper, awakeWrapper].map(build))
results.push(await buildProgram(modules, dist))
writeBytecode(wrapper.outfile)
results.push(...(await buildWeb(root, dist)))
copyFileSync(join(root, 'src/upstream/npx/script-shell.sh'), join(dist, 'npx-shell.sh'))
for (const file of [bin.outfile, join(dist, 'npx-shell.sh')]) chmodSync(file, 0o755)
writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), licences(root, [...results, ...precomputed.results]))
await writeTypes(root, dist)
