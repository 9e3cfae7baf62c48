import { copyFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { inject } from 'vitest'
import { expectedNode, nodeOfMajor, OLDEST } from '../../scripts/nodes.js'
import { DSH_MODULES } from '../support/dsh.ts'
import type { Workspace } from '../support/workspace.ts'
import { TARBALL } from './commands.ts'

/** Neither need be the one that builds the tarball. */
export const NODES = [
  { version: OLDEST, node: expectedNode(OLDEST) },
  { version: '24', node: nodeOfMajor(24) },
]

/** Someone with this Node, its npm, pnpm and an empty project. A command is offline unless it has the git URL. */
export function userOf(w: Workspace, node: string) {
  w.write('tools/pnpm', `#!/bin/sh\nexec node "${join(DSH_MODULES, 'pnpm/bin/pnpm.cjs')}" "$@"\n`, 0o755)
  // Without the checkout's programs, which npm puts on the PATH of its scripts.
  const system = process.env.PATH!.split(':').filter((folder) => !folder.includes('node_modules'))
  w.env.PATH = [w.path('global/bin'), w.path('tools'), dirname(node), ...system].join(':')
  w.env.npm_config_prefix = w.path('global')
  w.env.npm_config_update_notifier = 'false'
  w.write('package.json', { private: true, type: 'module' })
  w.write('global/lib/.keep', '')

  const attempt = (command: string) =>
    w.run(['sh', '-c', command.replace('GIT_URL', inject('gitUrl'))], {
      env: command.includes('GIT_URL') ? inject('online') : { npm_config_offline: 'true' },
    })
  return {
    attempt,
    takeTarball: () => copyFileSync(inject('packed'), w.path(TARBALL)),
    async run(command: string) {
      const { code, stdout, stderr } = await attempt(command)
      if (code !== 0) throw new Error(`${command} exited with ${code}:\n${stdout}\n${stderr}`)
      return stdout
    },
  }
}
