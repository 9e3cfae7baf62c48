import { fileURLToPath } from 'node:url'

/** DeepSeek publishes `dsh` as one executable in this Python wheel. */
export const WHEEL = 'deepseek-harness-runtime-bin'

/** The versions that `npm run test:dsh-current` runs, oldest first. */
export const WHEEL_VERSIONS = ['0.1.5rc1', '0.2.1rc2']

export function wheelFolder(version) {
  return fileURLToPath(new URL(`../.tools/dsh-${version}`, import.meta.url))
}

/** A link to the executable, in a folder of its own that can go on PATH. It is made last, so it marks a whole install. */
export function wheelCommand(version) {
  return `${wheelFolder(version)}/path/dsh`
}
