import { statSync } from 'node:fs'
import { watch } from 'chokidar'
import { messageOf } from '../support/errors.ts'
import { loadConfigFile } from './file.ts'
import type { Config } from './types.ts'

/** An editor may save in several writes. */
const QUIET_MS = 100

export interface ConfigFollower {
  /** The config in force. */
  current(): Config
  /** Takes each good reading of the file, changed or not. */
  accept(config: Config): void
  /** Takes the reason why the file, as it is now, cannot replace the config in force. */
  refuse(reason: string): void
}

/** Reads the file now, and after each edit. Returns the function that stops that. */
export function watchConfigFile(file: string, follower: ConfigFollower): () => Promise<void> {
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
  const watcher = watch(file, { ignoreInitial: true })
    .on('ready', readSoon)
    .on('all', readSoon)
    .on('error', (error) => follower.refuse(`${file} cannot be watched: ${messageOf(error)}.`))
  return () => {
    clearTimeout(timer)
    return watcher.close()
  }
}

/** An edit is broken when it brings a mistake. Those that the config in force has too do not count. */
function loadEdit(file: string, current: Config): Config {
  const edited = loadConfigFile(file)
  if (statSync(file).size === 0 && current.servers.length > 0)
    throw new Error(`${file} is empty. To remove every server, write "servers: []".`)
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
