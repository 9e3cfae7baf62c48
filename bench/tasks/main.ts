// npm run tasks -- FOLDER [gateway|native TASK]. Serves one try at a task to a model, over HTTP on a Unix socket in
// FOLDER, and records what it cost. With only FOLDER, it reports all tries there. docs/tasks.md has the method.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { formatTable } from '../../src/cli/table.ts'
import { openSession, type Side } from './session.ts'
import { isHeldOut, TASKS } from './tasks.ts'

/** A client cuts a longer result, and a shell a longer page. All of a result counts, as what its tool gave. */
const SHOWN_CHARACTERS = 25_000

const [folder, side, name] = [resolve(process.argv[2]), process.argv[3] as Side, process.argv[4]]
if (side) await serve()
else report()

async function serve() {
  mkdirSync(folder, { recursive: true })
  const task = TASKS[name]
  const session = await openSession(side, task, folder)
  const tools = (await session.tools()).map((tool) => JSON.stringify(tool)).join('\n')
  const record = {
    isDone: false,
    bytes: 0,
    toolBytes: Buffer.byteLength(tools),
    turns: [] as object[],
    answer: '',
  }
  const routes = {
    task: () =>
      `The project's folder, and its git repository, is ${session.world.folder}.\nTask: ${task.text(session.world)}`,
    tools(_body: string, page = '1') {
      const end = Number(page) * SHOWN_CHARACTERS
      return (
        tools.slice(end - SHOWN_CHARACTERS, end) +
        (tools.length > end ? `\n[Goes on at tools/${Number(page) + 1}]` : '')
      )
    },
    async turn(body: string) {
      const calls = [JSON.parse(body)].flat()
      const results = await session.turn(calls)
      record.bytes += Buffer.byteLength(JSON.stringify(calls) + results.join(''))
      record.turns.push({ calls, results: results.map((result) => result.slice(0, 3000)) })
      return results
        .map((result, at) => `--- result ${at + 1}\n${side === 'native' ? cut(result) : result}`)
        .join('\n')
    },
    async answer(answer: string) {
      const isDone = await (async () => task.isDone(session.world, answer))().catch(() => false)
      writeFileSync(
        join(folder, `${side}-${name}.json`),
        JSON.stringify({ ...record, isDone, answer }, undefined, 1),
      )
      server.close()
      await session.close()
      return 'Recorded.'
    },
  }
  const server = createServer(async (request, response) => {
    const [, route, page] = request.url!.split('/')
    response.end(`${await (async () => routes[route](await text(request), page))().catch(String)}\n`)
  }).listen(join(folder, `${side}-${name}.sock`))
}

function cut(result: string) {
  if (result.length <= SHOWN_CHARACTERS) return result
  return `${result.slice(0, SHOWN_CHARACTERS)}\n[The client cut this result of ${result.length} characters.]`
}

function report() {
  const cells = (side: Side, name: string) => {
    const file = join(folder, `${side}-${name}.json`)
    if (!existsSync(file)) return ['', '', '', '']
    const { isDone, turns, bytes, toolBytes } = JSON.parse(readFileSync(file, 'utf8'))
    return [isDone ? 'done' : 'FAILED', turns.length, bytes, toolBytes].map(String)
  }
  const rows = Object.entries(TASKS).map(([name, { kind }]) => [
    name,
    kind,
    isHeldOut(name) ? 'held out' : 'tuning',
    ...cells('gateway', name),
    ...cells('native', name),
  ])
  const costs = ['turns', 'bytes', 'definitions']
  console.log(formatTable([['task', 'kind', 'half', 'gateway', ...costs, 'native', ...costs], ...rows]))
}
