// Fetches uv and the pinned wheels that test/python and the uvx benchmark serve on loopback.
// It needs Python 3.11 or later as python3.
import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { PYTHON_TOOLS, UV_BIN, WHEELS } from './python.js'

const run = promisify(execFile)
const host = fileURLToPath(new URL('../test/python/host', import.meta.url))
const locks = readdirSync(host).filter((name) => name.endsWith('.txt'))
const pins = locks.map((name) => readFileSync(join(host, name), 'utf8')).join('')
const stamp = join(PYTHON_TOOLS, 'pins.txt')

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== pins) {
  console.error('Fetching uv and the Python servers.')
  rmSync(PYTHON_TOOLS, { recursive: true, force: true })
  await run('python3', ['-m', 'venv', join(UV_BIN, '..')])
  await pip('install', 'uv.txt')
  // One at a time, since the lists share some wheels.
  for (const lock of locks.filter((name) => name !== 'uv.txt')) await pip('download', lock, '--dest', WHEELS)
  writeFileSync(stamp, pins)
}

function pip(action, lock, ...flags) {
  const common = ['--quiet', '--no-deps', '--only-binary=:all:', '--requirement', join(host, lock)]
  return run(join(UV_BIN, 'python'), ['-m', 'pip', action, ...common, ...flags])
}
