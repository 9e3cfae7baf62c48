import { spawn } from 'node:child_process'
import { programOnPath, systemProgram } from '../../support/programs.ts'

/** Tries to show a page whose address was also printed, so a failure needs no word. No shell sees the address. */
export function openBrowser(page: URL): void {
  const [name, ...args] = opener()
  const command = name && programOnPath(name)
  if (!command) return
  spawn(command, [...args, page.href], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref()
}

function opener(): string[] {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env
  if (BROWSER) return [BROWSER]
  if (process.platform === 'darwin') return ['open']
  if (process.platform === 'win32') return [systemProgram('rundll32.exe'), 'url.dll,FileProtocolHandler']
  return DISPLAY || WAYLAND_DISPLAY ? ['xdg-open'] : []
}
