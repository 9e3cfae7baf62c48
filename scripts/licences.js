import { readdirSync, readFileSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/

/** A library that is itself a bundle marks what it took in, as the MCP SDK does, and may omit those licences. */
const INLINED = /^\/\/#region .*\/\.pnpm\/(@?[^@/]+)@([^_/]+)/gm

const LICENCE_FILE = /^(?:licen[sc]e|copying|notice|third.party)(?!.*\.[cm]?[jt]s$)/i

/** The licence of every library in esbuild's results. The build fails if one has no text. */
export function licences(root, built) {
  const folders = new Set()
  const inlined = []
  for (const path of new Set(built.flatMap(({ metafile }) => Object.keys(metafile.inputs)))) {
    const [folder] = PACKAGE_FOLDER.exec(path) ?? []
    if (!folder) continue
    folders.add(folder)
    for (const [, name, version] of readFileSync(join(root, path), 'utf8').matchAll(INLINED))
      inlined.push(`== ${name.replace('+', '/')} ${version} ==\n\n${keptText(name)}`)
  }
  const notices = [...folders].map((folder) => noticeOf(join(root, folder)))
  return [...new Set([...notices, ...inlined])].sort().join('\n\n')
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8')
  const { name, version, license } = JSON.parse(read('package.json'))
  const files = readdirSync(folder, { recursive: true }).filter(
    (file) =>
      LICENCE_FILE.test(basename(file)) &&
      !file.includes('node_modules') &&
      statSync(join(folder, file)).isFile(),
  )
  const text = files.length > 0 ? files.sort().map(read).join('\n') : keptText(name)
  return `== ${name} ${version} (${license}) ==\n\n${text}`
}

/** For a library that reaches us without its licence file. */
function keptText(name) {
  const file = new URL(`licences/${name.replace('/', '+')}.txt`, import.meta.url)
  try {
    return readFileSync(file, 'utf8')
  } catch {
    throw new Error(`${name} is bundled, and ships no licence file. Save its licence as ${file.pathname}.`)
  }
}
