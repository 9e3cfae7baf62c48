import { statSync } from 'node:fs'
import { codeOf, messageOf } from '../support/errors.ts'
import { configOfFile, readTextFile } from './file.ts'
import { parseConfigText } from './syntax.ts'
import type { Config } from './types.ts'

/** The path is polled. Events follow an inode, and end when the file, its folder or a link to it is replaced. */
const POLL_MS = 500
/** An editor may save in several writes, and the first of them may be a valid config with fewer servers. */
const QUIET_MS = 200

export interface ConfigFollower {
  /** The config in force. */
  current(): Config
  /** Takes each good reading of the file, changed or not. */
  accept(config: Config): void
  /** Takes the reason why the file, as it is now, cannot replace the config in force. */
  refuse(reason: string): void
}

/** Reads the file at first, and after each edit, once it has stopped changing. Returns the function that ends that. */
export function watchConfigFile(file: string, follower: ConfigFollower): () => void {
  let timer: NodeJS.Timeout | undefined
  let seen: string | undefined
  let judged: string | undefined
  const poll = (): void => {
    const stamp = stampOf(file)
    if (stamp === undefined) return
    const isDue = stamp === seen && stamp !== judged
    seen = stamp
    if (isDue) judged = stamp
    timer = setTimeout(poll, stamp === judged ? POLL_MS : QUIET_MS).unref()
    if (isDue) judge(file, follower)
  }
  poll()
  return () => clearTimeout(timer)
}

/** Changes with each write. A pipe has none: reading it again would give nothing, or wait for ever. */
function stampOf(file: string): string | undefined {
  try {
    const stats = statSync(file)
    return stats.isFile() ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : undefined
  } catch (error) {
    return String(codeOf(error))
  }
}

function judge(file: string, follower: ConfigFollower): void {
  try {
    follower.accept(loadEdit(file, follower.current()))
  } catch (error) {
    follower.refuse(messageOf(error))
  }
}

/** An edit is broken when it brings a mistake. Those that the config in force has too do not count. */
function loadEdit(file: string, current: Config): Config {
  const parsed = parseConfigText(readTextFile(file).text, file)
  if (parsed.value == null && current.servers.length > 0)
    throw new Error(`${file} is empty. To remove every server, write "servers: []".`)
  const edited = configOfFile(parsed, file)
  const known = new Set(mistakesOf(current).map(({ key }) => key))
  const added = mistakesOf(edited).filter(({ key }) => !known.has(key))
  if (added.length > 0) throw new Error(added.map(({ message }) => message).join(' '))
  return edited
}

/** A key stays the same when its mistake moves to another line. */
function mistakesOf({ warnings, inactive }: Config): { key: string; message: string }[] {
  return [
    ...warnings.map((text) => ({
      key: text.replace(/:\d+/g, ''),
      message: text.replace(/ It is ignored\.$/, ''),
    })),
    ...inactive.flatMap(({ name, problem }) => (problem ? [{ key: name, message: problem }] : [])),
  ]
}
