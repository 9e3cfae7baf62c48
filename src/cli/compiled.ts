import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Script } from 'node:vm'
import { runtimeId } from './runtime.ts'

// Compiling would be half of our start, so the build leaves bytecode for the Node that ran it.
declare const BUILT_BY: string
const bytecodeFits = runtimeId() === BUILT_BY

const chunks = new Map<string, unknown>()

export function loadWrapper(): typeof import('./wrap.ts') {
  return compile(join(import.meta.dirname, 'wrapper.js'))(require)
}

export function loadProgram(): typeof import('./program.ts') {
  return loadChunk(join(import.meta.dirname, 'program/program.js')) as typeof import('./program.ts')
}

/** A chunk is one function, as scripts/build-program.js writes it. It needs only its siblings and Node. */
function loadChunk(file: string): unknown {
  if (!chunks.has(file)) {
    const folder = dirname(file)
    const load = (name: string): unknown =>
      name.startsWith('./') ? loadChunk(join(folder, name)) : require(name)
    chunks.set(file, compile(file)(load, file, folder, pathToFileURL(file).href))
  }
  return chunks.get(file)
}

function compile(filename: string): ReturnType<Script['runInThisContext']> {
  const bytecode = filename.replace(/\.js$/, '.bytecode')
  const cachedData = bytecodeFits && existsSync(bytecode) ? readFileSync(bytecode) : undefined
  return new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext()
}
