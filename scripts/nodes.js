import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

/** The Node versions that DSH supports. Reloading uses Node's internals, so it is tested on each. */
export const DSH_MAJORS = [22, 24]

/** The oldest Node that the package runs on. */
export const OLDEST = '20.19'

export function runsDsh(version) {
  const [major, minor] = version.split('.').map(Number)
  return major >= 24 || (major === 22 && minor >= 19)
}

export function installedNode(version) {
  return fileURLToPath(new URL(`../.tools/node${version}/bin/node`, import.meta.url))
}

/** A Node that the set-up installs. In CI its absence is a failure, never a reason to skip. */
export function expectedNode(version) {
  return existsSync(installedNode(version)) || process.env.CI ? installedNode(version) : undefined
}

/** A Node of this major version that can run DSH. */
export function nodeOfMajor(major) {
  const { node } = process.versions
  return runsDsh(node) && node.startsWith(`${major}.`) ? process.execPath : expectedNode(major)
}

/** Any Node that can run DSH. */
export function nodeForDsh() {
  return runsDsh(process.versions.node) ? process.execPath : nodeOfMajor(24)
}
