// What the tasks work on: a project folder with files, a git history and two databases, and a small web site.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { listen } from '../../test/support/http.ts'
import type { Workspace } from '../../test/support/workspace.ts'

export type World = Awaited<ReturnType<typeof buildWorld>>

const CITIES = ['Oslo', 'Lima', '杭州', 'Accra', 'Perth']
const range = (count: number) => Array.from({ length: count }, (_, at) => at + 1)
/** The same scattered numbers in every run. */
export const scatter = (at: number, below: number) => ((at * 2_654_435_761) % 4_294_967_296) % below

export const CUSTOMERS = range(3000).map((id) => ({
  id,
  name: `Customer ${id}`,
  email: `customer${id}@shop.example`,
  city: CITIES[scatter(id, 5)],
  tier: scatter(id + 7, 97) === 0 ? 'gold' : 'basic',
}))
export const ORDERS = range(500).map((id) => ({
  id,
  customer_id: 1 + scatter(id, 40),
  cents: 100 + scatter(id, 9973),
  status: scatter(id, 11) ? 'paid' : 'refunded',
}))
export const DEVICES = range(12_000).map((id) => ({
  serial: `SN-${100_000 + id}`,
  site: { name: `site-${scatter(id, 83)}`, rack: scatter(id, 41) },
  firmware: id % 2999 === 0 ? '1.0.3' : `2.${scatter(id, 7)}.0`,
  watts: 40 + scatter(id, 311),
}))
const LOG = range(20_000).map((at) =>
  at === 13_579
    ? '2026-03-02T10:15:09Z ERROR payment gateway refused request req-7f3a9c: certificate expired'
    : `2026-03-02T10:00:00Z INFO request req-${scatter(at, 16_777_216).toString(16)} served path=/api/items/${at} status=200 duration_ms=${scatter(at, 250)}`,
)

const PAGES = {
  '/': '<title>Tea shop</title><h1>Tea shop</h1><a href="/hours">Opening hours</a> <a href="/order">Order</a>',
  '/hours':
    '<title>Hours</title><h1>Opening hours</h1><p>Weekdays 9:00 to 18:00.</p><p>Saturdays 10:30 to 14:45.</p>',
  '/order':
    '<title>Order</title><form action="/thanks"><label>Drink <input name="drink"></label><label>Cups <input name="cups"></label><button>Send</button></form>',
  '/thanks': '<title>Thanks</title><p>Thank you. Your order number is 4821.</p>',
}

const FILES = {
  'README.md': '# Tea shop\n\nThe back office of a small shop.\n',
  'config/app.ini': '[server]\nport = 8080\nworkers = 4\n\n[cache]\nport = 6379\n',
  'docs/team/on-call.md': '# On call\n\nThe pager number is 555-0142.\n',
  'docs/会议记录.md': '# 会议记录\n\n- 发布日期定为 4 月 18 日。\n- 预算为 12 万元。\n',
  'drafts/plan.txt': 'Open a second shop.\n',
}

export async function buildWorld(w: Workspace) {
  const folder = w.path('project')
  const write = (name: string, content: string | object) => w.write(`project/${name}`, content)
  const git = (...words: string[]) =>
    execFileSync('git', words, { cwd: folder, env: w.env, encoding: 'utf8' })
  const sql = (database: string, statement: string, rows: unknown[][] = [[]]): any[][] => {
    const code =
      'import sqlite3,sys,json; c=sqlite3.connect(sys.argv[1]); r=[c.execute(sys.argv[2],x).fetchall() for x in json.load(sys.stdin)]; c.commit(); print(json.dumps(r[0]))'
    return JSON.parse(
      execFileSync('python', ['-c', code, database, statement], {
        cwd: folder,
        env: w.env,
        input: JSON.stringify(rows),
        encoding: 'utf8',
      }),
    )
  }
  for (const [name, text] of Object.entries(FILES)) write(name, text)
  w.write('home/.gitconfig', '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n')
  write('.gitignore', '*.db\ndata/\nmemory.jsonl\n.playwright-mcp/\n')
  git('init', '-q')
  for (const [message, file] of [
    ['Start the back office', 'README.md'],
    ['Add the settings', 'config'],
    ['Write down who is on call', '.'],
  ]) {
    git('add', file)
    git('commit', '-qm', message)
  }
  write('data/devices.json', DEVICES)
  write('data/server.log', LOG.join('\n'))
  write(
    'memory.jsonl',
    JSON.stringify({
      type: 'entity',
      name: 'Leaf Traders',
      entityType: 'supplier',
      observations: ['Delivers on Thursdays', 'Sells oolong'],
    }),
  )
  const customers =
    'create table customers (id integer primary key, name text, email text, city text, tier text)'
  for (const database of ['shop.db', 'archive.db']) sql(database, customers)
  sql(
    'shop.db',
    'create table orders (id integer primary key, customer_id integer, cents integer, status text)',
  )
  sql('shop.db', 'insert into customers values (?,?,?,?,?)', CUSTOMERS.map(Object.values))
  sql('shop.db', 'insert into orders values (?,?,?,?)', ORDERS.map(Object.values))
  const visits: string[] = []
  const site = await listen(w, ({ url = '' }, response) => {
    visits.push(url)
    response.setHeader('content-type', 'text/html; charset=utf-8').end(PAGES[url.split('?')[0]] ?? '')
  })
  return {
    folder,
    site,
    visits,
    git,
    sql,
    write,
    read: (name: string) => readFileSync(`${folder}/${name}`, 'utf8'),
  }
}
