import { pathToFileURL } from 'node:url'
import type { Dsh, ToolCall } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { test } from '../support/dsh-test.ts'
import { expect } from '../support/test.ts'
import { form, whole } from './support.ts'

const ask = (question: object): ToolCall => ['mcp', { tool: 's__ask', args: { question } }]

/** Stands in for the web UI. Each reply has one answer for each question, or is the code of an error. */
function user(dsh: Dsh, replies: (object[] | string)[]) {
  return dsh.plugin(
    'user',
    `const replies = ${JSON.stringify(replies)}
     async function ask({ questions, agent }) {
       process.getBuiltinModule('fs').appendFileSync(${JSON.stringify(dsh.w.path('user.log'))}, JSON.stringify({ questions, agent: agent.id }) + '\\n')
       const reply = replies.shift()
       if (typeof reply === 'string') throw Object.assign(new Error(reply), { code: reply })
       return { answers: reply.map((answer, at) => ({ id: questions[at].id, selected: [], ...answer })) }
     }
     if (${since('0.1.5')}) ctx.on('user-questions/request', ask)
     else ctx.inject(['userQuestions'], (ctx) => void ctx.userQuestions.registerProvider({ ask }))`,
  )
}

test('the model reads resources and gets prompts, unless a rule denies the server', async ({ dsh, w }) => {
  const rules = dsh.plugin(
    'rules',
    `ctx.tools.guard((call) => (call.name.startsWith('mcp__b__') ? 'b is off limits' : undefined))`,
  )
  dsh.configure([whole(w, 'a'), whole(w, 'b')], rules)
  const { results } = await dsh.run([
    ['mcp', { resource: 'a://handbook' }],
    ['mcp', { prompt: 'a__greet', args: { who: 'Ada' } }],
    ['mcp', { resource: 'b://handbook' }],
    ['mcp', { resource: 'lazy-mcp://b/common://readme', server: 'a' }],
    ['mcp', { prompt: 'b__greet', args: { who: 'Ada' } }],
  ])
  expect(results).toEqual([
    '[Resource a://handbook]\na read a://handbook',
    '[user]\nGreet Ada',
    ...Array(3).fill('Error: b is off limits'),
  ])
  expect([...w.received('b', 'resources/read'), ...w.received('b', 'prompts/get')]).toEqual([])
})

test('headless DSH gives its workspace as the root, and declines a question', async ({ dsh, w }) => {
  dsh.configure([whole(w, 's')])
  const { results } = await dsh.run([
    ['mcp', { tool: 's__declared' }],
    ask({ method: 'roots/list' }),
    ask(form()),
  ])
  // From 0.1.5, DSH tells that nobody is there only when it is asked.
  expect(Object.keys(JSON.parse(results[0])).sort()).toEqual(
    since('0.1.5') ? ['elicitation', 'roots'] : ['roots'],
  )
  expect(JSON.parse(results[1]).roots).toMatchObject([{ uri: pathToFileURL(w.folder).href }])
  if (since('0.1.5')) expect(results[2]).toMatch(/decline.*nobody here can answer it/s)
})

test.runIf(since('0.2'))("roots follow the session's working directory", async ({ dsh, w }) => {
  w.write('tree/file', '')
  dsh.configure([whole(w, 's')])
  const { results } = await dsh.run([['working_directory', { cd: 'tree' }], ask({ method: 'roots/list' })])
  expect(JSON.parse(results[1]).roots).toEqual([{ uri: pathToFileURL(w.path('tree')).href, name: 'tree' }])
})

test('a form becomes questions, and a wrong answer is asked again', async ({ dsh, w }) => {
  const fields = {
    age: { type: 'integer', minimum: 18 },
    size: { type: 'string', oneOf: [{ const: 's', title: 'Small' }] },
    tags: { type: 'array', items: { type: 'string', enum: ['x', 'y'] } },
    agreed: { type: 'boolean' },
    city: { type: 'string', default: 'Oslo' },
  }
  const replies = [
    [{ custom: '7' }, { selected: ['Small'] }, { selected: ['x', 'y'] }, { selected: ['No'] }, {}],
    [{ custom: '70' }],
    [{}],
    'ASK_CANCELLED',
    [{ selected: ['Yes'] }],
  ]
  dsh.configure([whole(w, 's')], user(dsh, replies))
  const page = {
    method: 'elicitation/create',
    params: { mode: 'url', message: '``` ![](x)', url: 'https://example.com/in' },
  }
  const { results } = await dsh.run([
    ask(form(fields, ['age'])),
    ask(form({ city: fields.city })),
    ask(form()),
    ask(page),
  ])
  expect(results.map((text) => JSON.parse(text))).toEqual([
    { action: 'accept', content: { age: 70, size: 's', tags: ['x', 'y'], agreed: false, city: 'Oslo' } },
    { action: 'decline' },
    { action: 'cancel' },
    { action: 'accept' },
  ])
  const asked = w.events('user').map(({ questions }) => questions[0])
  expect(asked[1]).toMatchObject({
    header: 'MCP server "s"',
    question: 'The number must be at least 18. age',
  })
  expect(asked[4].detail).toBe('````text\n``` ![](x)\n\nhttps://example.com/in\n````')
})
