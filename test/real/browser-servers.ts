import which from 'which'
import type { Workspace } from '../support/workspace.ts'
import { published } from './host.ts'

const QUIET = ['disable-gpu', 'disable-quic', 'disable-background-networking', 'disable-component-update']

export function browserServer(w: Workspace, name: 'chrome' | 'playwright') {
  const flags = (process.getuid?.() === 0 ? [...QUIET, 'no-sandbox'] : QUIET).map((flag) => `--${flag}`)
  const common = ['--headless', `--executable-path=${which.sync('chromium')}`]
  if (name === 'chrome')
    return published(
      'chrome-devtools-mcp',
      ...common,
      '--no-performance-crux',
      ...flags.map((flag) => `--chrome-arg=${flag}`),
    )
  const config = w.write('playwright.json', { browser: { launchOptions: { args: flags } } })
  return published('playwright-mcp', ...common, `--config=${config}`)
}
