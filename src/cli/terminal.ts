import { stripVTControlCharacters } from 'node:util'
import spinner from 'yocto-spinner'
import { oneLine } from '../support/text.ts'

/** Work that ends sooner needs no sign of life. */
const QUIET_MS = 400

export interface Activity {
  update(text: string): void
  end(): void
}

/** Shows long work on stderr: a spinner at a terminal, and a line for each update elsewhere. */
export function showActivity(title: string): Activity {
  const wheel = process.stderr.isTTY ? spinner({ text: title, handleSignals: false }) : undefined
  const timer = setTimeout(() => wheel?.start(), QUIET_MS)
  return {
    update(text) {
      const line = `${title}: ${oneLine(text, 200)}`
      if (wheel) wheel.text = line
      else process.stderr.write(`${line}\n`)
    },
    end() {
      clearTimeout(timer)
      wheel?.stop()
    },
  }
}

/** A server's text must not drive the terminal. A pipe gets it unchanged. */
export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  const safe = stream.isTTY ? stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '') : text
  stream.write(safe.endsWith('\n') ? safe : `${safe}\n`)
}
