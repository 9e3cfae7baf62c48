// Bundles the entry points into dist/. The package has no dependencies at run time.
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { setFlagsFromString } from 'node:v8'
import { Script } from 'node:vm'
import { build } from 'esbuild'
import { buildWeb } from './build-web.js'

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

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  minify: true,
  metafile: true,
  legalComments: 'none',
  logLevel: 'warning',
}

const modules = {
  ...common,
  entryPoints: {
    plugin: 'src/dsh/plugin.ts',
    reload: 'src/dsh/reload/plugin.ts',
    program: 'src/cli/program.ts',
    'adopt-bin': 'src/cli/adopt-bin.ts',
    reaper: 'src/upstream/process/reaper.ts',
  },
  outdir: dist,
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  plugins: [lightValidator],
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

/** The wrapper's path is CommonJS, because Node starts that a few milliseconds sooner. */
const commonJs = {
  ...common,
  format: 'cjs',
  define: { 'import.meta.filename': '__filename', 'import.meta.dirname': '__dirname' },
}

const bin = {
  ...commonJs,
  entryPoints: ['src/cli/bin.ts'],
  outfile: join(dist, 'lazy-mcp.cjs'),
  banner: { js: '#!/usr/bin/env node' },
  plugins: [loadLater({ 'program.ts': './program.js' })],
}

/** One function, which the bin compiles from bytecode and calls. */
const wrapper = {
  ...commonJs,
  entryPoints: ['src/cli/wrap.ts'],
  outfile: join(dist, 'wrapper.js'),
  banner: { js: '(function(require){const module={};' },
  footer: { js: 'return module.exports})' },
  supported: { 'dynamic-import': false },
  plugins: [loadLater({ 'wrapped-server.ts': './wrapped-server.cjs', 'record.ts': './record.cjs' })],
}

const awakeWrapper = {
  ...commonJs,
  entryPoints: { 'wrapped-server': 'src/cli/wrapped-server.ts', record: 'src/catalog/record.ts' },
  outdir: dist,
  outExtension: { '.js': '.cjs' },
}

rmSync(dist, { recursive: true, force: true })
const results = await Promise.all([modules, bin, wrapper, awakeWrapper].map(build))
results.push(...(await buildWeb(root, dist, licences)))
writeFileSync(join(dist, 'wrapper.bytecode'), bytecodeOf(wrapper.outfile))
copyFileSync(join(root, 'src/upstream/npx/script-shell.sh'), join(dist, 'npx-shell.sh'))
for (const file of [bin.outfile, join(dist, 'npx-shell.sh')]) chmodSync(file, 0o755)
writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), licences(results))

function bytecodeOf(filename) {
  // V8 would compile each function only when it is first called.
  setFlagsFromString('--no-lazy')
  const script = new Script(readFileSync(filename, 'latin1'), { filename })
  setFlagsFromString('--lazy')
  return script.createCachedData()
}

function licences(built) {
  const inputs = built.flatMap(({ metafile }) => Object.keys(metafile.inputs))
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))
  return [...folders]
    .sort()
    .map((folder) => {
      const read = (file) => readFileSync(join(root, folder, file), 'utf8')
      const { name, version, license } = JSON.parse(read('package.json'))
      const texts = readdirSync(join(root, folder), { recursive: true }).filter(
        (file) =>
          /^(?:licen[sc]e|notice|third.party)/i.test(file) && statSync(join(root, folder, file)).isFile(),
      )
      return `== ${name} ${version} (${license}) ==\n\n${texts.map(read).join('\n')}`
    })
    .join('\n\n')
}
