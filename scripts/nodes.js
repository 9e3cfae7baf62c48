import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

/** The Node versions that DSH supports. Reloading uses Node's internals, so it is tested on each. */
export const DSH_MAJORS = [22, 24]

export function runsDsh(version) {
  const [major, minor] = version.split('.').map(Number)
  return major >= 24 || (major === 22 && minor >= 19)
}

export function installedNode(major) {
  return fileURLToPath(new URL(`../.tools/node${major}/bin/node`, import.meta.url))
}

/** A Node of this major version that can run DSH. In CI its absence is a failure, never a reason to skip. */
export function nodeOfMajor(major) {
  const { node } = process.versions
  if (runsDsh(node) && node.startsWith(`${major}.`)) return process.execPath
  return existsSync(installedNode(major)) || process.env.CI ? installedNode(major) : undefined
}

/** Any Node that can run DSH. */
export function nodeForDsh() {
  return runsDsh(process.versions.node) ? process.execPath : nodeOfMajor(24)
}
