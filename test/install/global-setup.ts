import { execFileSync } from 'node:child_process'
import { cpSync, existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { ROOT } from '../support/paths.ts'
import { Workspace } from '../support/workspace.ts'
import { IN_CHECKOUT, TARBALL } from './commands.ts'

declare module 'vitest' {
  interface ProvidedContext {
    gitUrl: string
    packed: string
    /** What lets npm, in an empty home, fetch the build tools from this machine's registry. */
    online: Record<string, string | undefined>
  }
}

/** Commits the files as they are now to a new repository, and builds the tarball there as the README says. */
export default async function setup(project: TestProject) {
  const w = new Workspace()
  const output = (cwd: string, command: string, env = process.env) =>
    execFileSync('sh', ['-c', command], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim()
  const online = {
    npm_config_registry: output(ROOT, 'npm config get registry'),
    npm_config_cache: w.path('npm-cache'),
    npm_config_prefer_offline: 'true',
    npm_config_offline: 'false',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
  }
  const repository = w.path('repository')
  try {
    for (const file of output(ROOT, 'git ls-files -z --cached --others --exclude-standard').split('\0'))
      if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file))
    const commit = 'git init -q && git add -A && git -c user.name=t -c user.email=t@test commit -qm all'
    output(repository, `${commit} && ${IN_CHECKOUT}`, { ...w.env, ...online })
  } catch (error) {
    await w.dispose()
    throw error
  }
  project.provide('gitUrl', `git+file://${repository}`)
  project.provide('packed', join(repository, TARBALL))
  project.provide('online', online)
  // Thousands of files go, and Vitest must stay able to stop its workers meanwhile.
  return () => rm(w.folder, { recursive: true, force: true })
}
