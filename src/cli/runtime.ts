import { statSync } from 'node:fs'

/**
 * Tells one build of Node from another. V8's own check goes by its version alone, so it takes the bytecode of
 * Node 20.20 in 20.19, or Linux's on Windows, and runs it with the wrong built-in strings.
 */
export function runtimeId(): string {
  const { version, platform, arch, execPath } = process
  return `${version} ${platform} ${arch} ${statSync(execPath, { throwIfNoEntry: false })?.size}`
}
