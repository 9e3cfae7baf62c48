// Builds the terminal commands into dist/program/, as chunks that src/cli/compiled.ts loads from bytecode.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { Script } from 'node:vm'
import { build, transform } from 'esbuild'

/** Bytecode is about four times the size of its source, so only what people wait for most often gets it. */
const HOT = [
  'src/cli/program.ts',
  'src/cli/commands/ask.ts',
  'src/cli/commands/serve.ts',
  'src/config/watch.ts',
  'src/gateway/actions/describe.ts',
  'src/gateway/actions/search.ts',
  'src/upstream/npx/plan.ts',
  'src/upstream/session/http-link.ts',
  'src/upstream/session/session.ts',
]

/** esbuild splits only ES modules, and Node takes bytecode only for scripts. So each chunk is converted. */
export async function buildProgram(options, dist) {
  const outdir = join(dist, 'program')
  const result = await build({
    ...options,
    entryPoints: { program: 'src/cli/program.ts' },
    outdir,
    chunkNames: '[name]-[hash]',
    banner: {},
    write: false,
  })
  const hot = hotChunks(result.metafile.outputs)
  mkdirSync(outdir, { recursive: true })
  for (const { path, text } of result.outputFiles) {
    writeFileSync(path, await asFunction(text, options.target))
    if (hot.has(relative(options.absWorkingDir, path).replaceAll('\\', '/'))) writeBytecode(path)
  }
  return result
}

export function writeBytecode(filename) {
  // V8 would compile each function only when it is first called.
  setFlagsFromString('--no-lazy')
  const script = new Script(readFileSync(filename, 'utf8'), { filename })
  setFlagsFromString('--lazy')
  writeFileSync(filename.replace(/\.js$/, '.bytecode'), script.createCachedData())
}

function hotChunks(outputs) {
  const hot = new Set(Object.keys(outputs).filter((path) => HOT.includes(outputs[path].entryPoint)))
  for (const chunk of hot) {
    for (const { path, kind, external } of outputs[chunk].imports)
      if (kind === 'import-statement' && !external) hot.add(path)
  }
  return hot
}

async function asFunction(chunk, target) {
  const { code } = await transform(chunk, {
    target,
    format: 'cjs',
    minify: true,
    supported: { 'dynamic-import': false },
    define: {
      'import.meta.filename': '__filename',
      'import.meta.dirname': '__dirname',
      'import.meta.url': '__url',
    },
  })
  return `(function(require,__filename,__dirname,__url){'use strict';const module={};${code}return module.exports})`
}
