import type { Browser, Page } from 'playwright-core'
import { expect, inject } from 'vitest'
import { DSH_NODE, Dsh } from '../support/dsh.ts'
import { test as base } from '../support/test.ts'
import { CHROMIUM, launchBrowser, newPage } from './support.ts'

const withBrowser = base.extend<{ browser: Browser; page: Page; dsh: Dsh }>({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const browser = await launchBrowser()
      await use(browser)
      await browser.close()
    },
    { scope: 'file' },
  ],
  /** A script's error, a breach of the content security policy, or a request to elsewhere fails the test. */
  async page({ browser }, use) {
    const page = await newPage(browser)
    const faults: string[] = []
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()))
    page.on(
      'request',
      (sent) => /^(?:file:|blob:|data:|http:\/\/127\.0\.0\.1:)/.test(sent.url()) || faults.push(sent.url()),
    )
    await use(page)
    await page.context().close()
    expect(faults).toEqual([])
  },
  dsh: ({ w }, use) => use(new Dsh(w, inject('dshHome'))),
})

const lacksBrowser = !CHROMIUM && !process.env.CI

/** A test that may ask for a page in real Chromium. It is never skipped in CI. */
export const test = withBrowser.skipIf(lacksBrowser)
export const dshTest = withBrowser.skipIf(lacksBrowser || !DSH_NODE)
