import { dirname, join } from 'node:path'
import { wheelCommand } from '../../scripts/dsh-wheels.js'
import { nodeForDsh } from '../../scripts/nodes.js'
import { ROOT } from './paths.ts'

export const DSH_NODE: string | undefined = nodeForDsh()
export const DSH_MODULES = join(ROOT, 'test/dsh-host/node_modules')

/** One installed version of DSH. */
export interface Release {
  version: string
  /** The words that start it. */
  command: string[]
  /** Folders that give PATH its `dsh`, and the `pnpm` that `dsh plugin` needs. */
  folders: string[]
}

/** The last version that npm serves whole. It runs on a Node of our choice. */
export function fromNpm(node = DSH_NODE ?? process.execPath): Release {
  return {
    version: '0.1.0-rc.8',
    command: [node, join(DSH_MODULES, '@deepseek-ai/dsh/lib/bin.js')],
    folders: [dirname(node), join(DSH_MODULES, '.bin')],
  }
}

/** A single executable, with a Node of its own inside. */
export function fromWheel(version: string): Release {
  const command = wheelCommand(version)
  return { version, command: [command], folders: [dirname(command), ...fromNpm().folders] }
}

export function releaseOf({ TEST_DSH_WHEEL }: NodeJS.ProcessEnv = {}): Release {
  return TEST_DSH_WHEEL ? fromWheel(TEST_DSH_WHEEL) : fromNpm()
}

/** The version under test. */
export const RELEASE = releaseOf(process.env)

export function since(version: '0.1.5' | '0.2', release = RELEASE) {
  return release.version.localeCompare(version, 'en', { numeric: true }) >= 0
}
