import type { TestProject } from 'vitest/node'
import { DSH_NODE, installIntoDsh } from './dsh.ts'
import { releaseOf } from './dsh-release.ts'

declare module 'vitest' {
  interface ProvidedContext {
    dshHome: string
    tarball: string
  }
}

export default function setup(project: TestProject) {
  if (!DSH_NODE) return
  const { home, tarball, remove } = installIntoDsh(releaseOf(project.config.env))
  project.provide('dshHome', home)
  project.provide('tarball', tarball)
  return remove
}
