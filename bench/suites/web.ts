import type { Page } from 'playwright-core'
import {
  button,
  field,
  launchBrowser,
  listAll,
  manyServers,
  newPage,
  paste,
  startUi,
} from '../../test/web/support.ts'
import { inWorkspace, median, report, timed } from '../measure.ts'

const ROUNDS = 15

/** Runs in the page: the time from a keystroke's input event until the next frame has been drawn. */
const KEYSTROKE = `(box) => new Promise((resolve) => {
  const start = performance.now()
  box.value = box.value.endsWith('1') ? box.value.slice(0, -1) : box.value + '1'
  box.dispatchEvent(new Event('input', { bubbles: true }))
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)))
})`

/** The page with 100 servers and 10,000 tools, beside the same page with one server and 10 tools. */
export default async function web() {
  const [small, large] = [await sample(1, 10), await sample(100, 100)]
  report(
    '1 server, 10 tools',
    Object.keys(large).map((what) => [`${what}, ms`, large[what], small[what]]),
  )
}

async function sample(count: number, toolsEach: number) {
  const times: Record<string, number> = {}
  const browser = await launchBrowser()
  await inWorkspace(async (w) => {
    const servers = manyServers(w, count, toolsEach)
    const ui = await startUi(w, servers)
    await listAll(ui, servers)
    const page = await newPage(browser)
    await page.goto(ui.url)
    await paste(page, {
      servers: [{ ...manyServers(w, 1, count * toolsEach)[0], serverName: 'all' }, ...servers.slice(1)],
    })
    times['keystroke in the form'] = await repeat(() => keystroke(page, 'Name'))
    await button(page, 'Test').click()
    times["keystroke in a test's tool filter"] = await repeat(() => keystroke(page, 'Filter the tools'))
    await page.getByRole('link', { name: 'Dashboard' }).click()
    times['keystroke in the dashboard'] = await repeat(() =>
      keystroke(page, 'Search the tools as the model does'),
    )
    times["the dashboard's state"] = await repeat(() => timed(() => ui.call('state')))
    const search = () => timed(() => ui.call('search', { query: 'read record 7' }))
    times['first search'] = await search()
    times['later search'] = await repeat(search)
  }).finally(() => browser.close())
  return times
}

function keystroke(page: Page, label: string): Promise<number> {
  return field(page, label).evaluate(new Function(`return ${KEYSTROKE}`)())
}

async function repeat(measure: () => Promise<number>) {
  const times: number[] = []
  while (times.length < ROUNDS) times.push(await measure())
  return median(times)
}
