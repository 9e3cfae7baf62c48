import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { basename, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { UV_BIN, WHEELS } from '../../scripts/python.js'
import { listen } from '../support/http.ts'
import { processTree } from '../support/processes.ts'
import type { Workspace } from '../support/workspace.ts'

interface Release {
  /** The text of the package's one module. Its `main` becomes an executable named like the package. */
  source: string
  requires?: string[]
}

/** A Python package index on loopback that holds the pinned wheels, and makes the workspace's uv use it. */
export async function startIndex(w: Workspace) {
  if (!existsSync(WHEELS)) throw new Error('This needs uv and the wheels. Run: node scripts/setup-python.js')
  const python = realpathSync(join(UV_BIN, 'python'))
  const wheels = readdirSync(WHEELS).map((name) => join(WHEELS, name))
  const index = {
    requests: 0,
    /** How long uv may trust a project's page without asking again. */
    maxAgeSeconds: 0,
    latencyMs: 0,
    /** Returns the wheel's path. */
    publish(name: string, version: string, release: Release) {
      wheels.push(buildWheel(w, python, name, version, release))
      return wheels.at(-1)!
    },
  }
  const url = await listen(w, async (request, response) => {
    index.requests++
    if (index.latencyMs) await delay(index.latencyMs)
    const [, kind, name] = request.url!.split('/')
    if (kind === 'files') {
      const file = readFileSync(wheels.find((wheel) => basename(wheel) === name)!)
      const headers = { 'cache-control': 'max-age=31536000, immutable', 'content-length': file.length }
      return response.writeHead(200, headers).end(file)
    }
    const files = wheels.map((wheel) => basename(wheel)).filter((file) => projectOf(file) === name)
    if (files.length === 0) return response.writeHead(404).end()
    const etag = `"${files.length}"`
    const headers = { 'content-type': 'text/html', 'cache-control': `max-age=${index.maxAgeSeconds}`, etag }
    if (request.headers['if-none-match'] === etag) return response.writeHead(304, headers).end()
    response.writeHead(200, headers).end(files.map((file) => `<a href="/files/${file}">${file}</a>`).join(''))
  })
  w.write('home/.config/uv/uv.toml', `index-url = "${url}/simple"\npython-downloads = "never"\n`)
  Object.assign(w.env, { PATH: `${UV_BIN}:${w.env.PATH}`, UV_PYTHON: python })
  return index
}

/** The uv processes below a process. */
export function uvBelow(pid: number) {
  return processTree(pid).filter(({ command }) => /^(?:\S*\/)?uvx? /.test(command))
}

function projectOf(wheel: string) {
  return wheel.split('-')[0].toLowerCase().replace(/[._]/g, '-')
}

function buildWheel(w: Workspace, python: string, name: string, version: string, release: Release) {
  const module = name.replaceAll('-', '_')
  const stem = `${module}-${version}`
  const info = `${stem}.dist-info`
  const requires = (release.requires ?? []).map((requirement) => `Requires-Dist: ${requirement}\n`).join('')
  const files = {
    [`${module}.py`]: release.source,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\nProvides-Extra: extra\n${requires}`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/entry_points.txt`]: `[console_scripts]\n${name} = ${module}:main\n`,
  }
  const record = [...Object.keys(files), `${info}/RECORD`].map((file) => `${file},,\n`).join('')
  for (const [file, text] of Object.entries({ ...files, [`${info}/RECORD`]: record }))
    w.write(`${stem}/${file}`, text)
  const wheel = w.path(`${stem}-py3-none-any.whl`)
  execFileSync(python, ['-m', 'zipfile', '-c', wheel, `${module}.py`, info], { cwd: w.path(stem) })
  return wheel
}
