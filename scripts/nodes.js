import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

export function runsDsh(version) {
  const [major, minor] = version.split('.').map(Number)
  return major >= 24 || (major === 22 && minor >= 19)
}

export function installedNode(major) {
  return fileURLToPath(new URL(`../.tools/node${major}/bin/node`, import.meta.url))
}

/** A Node that can run DSH. In CI its absence is a failure, never a reason to skip. */
export function nodeForDsh() {
  if (runsDsh(process.versions.node)) return process.execPath
  return existsSync(installedNode(24)) || process.env.CI ? installedNode(24) : undefined
}
