import { unwatchFile, watchFile } from 'node:fs'
import { messageOf } from '../support/errors.ts'
import { loadConfigFile, readTextFile } from './file.ts'
import { parseConfigText } from './syntax.ts'
import type { Config } from './types.ts'

/** An editor may save in several writes. */
const QUIET_MS = 100
/** The path is polled. Events follow an inode, and end when the file, its folder or a link to it is replaced. */
const POLL_MS = 500

export interface ConfigFollower {
  /** The config in force. */
  current(): Config
  /** Takes each good reading of the file, changed or not. */
  accept(config: Config): void
  /** Takes the reason why the file, as it is now, cannot replace the config in force. */
  refuse(reason: string): void
}

/** Reads the file now, and after each edit. Returns the function that stops that. */
export function watchConfigFile(file: string, follower: ConfigFollower): () => void {
  let timer: NodeJS.Timeout | undefined
  const read = (): void => {
    try {
      follower.accept(loadEdit(file, follower.current()))
    } catch (error) {
      follower.refuse(messageOf(error))
    }
  }
  const readSoon = (): void => {
    clearTimeout(timer)
    timer = setTimeout(read, QUIET_MS)
  }
  watchFile(file, { interval: POLL_MS, persistent: false }, readSoon)
  readSoon()
  return () => {
    clearTimeout(timer)
    unwatchFile(file, readSoon)
  }
}

/** An edit is broken when it brings a mistake. Those that the config in force has too do not count. */
function loadEdit(file: string, current: Config): Config {
  const edited = loadConfigFile(file)
  if (edited.servers.length === 0 && current.servers.length > 0 && isBlank(file))
    throw new Error(`${file} is empty. To remove every server, write "servers: []".`)
  const known = new Set(mistakesOf(current).map(({ key }) => key))
  const added = mistakesOf(edited).filter(({ key }) => !known.has(key))
  if (added.length > 0) throw new Error(added.map(({ message }) => message).join(' '))
  return edited
}

/** Spaces and comments are no content. */
function isBlank(file: string): boolean {
  const { value } = parseConfigText(readTextFile(file).text, file)
  return value === undefined || value === null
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
