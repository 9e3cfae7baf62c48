import { expect, test } from '../support/test.ts'
import { startUi } from './support.ts'

test('Test hides what a reference stands for, in a refusal and in a tool', async ({ w }) => {
  const ui = await startUi(w, [], { env: { MY_KEY: 'hunter2-key', CONN: 'hunter2-conn' } })
  for (const server of [
    { serverName: 'a', command: 'x', allowEmpty: ['${MY_KEY}'] },
    { serverName: '${MY_KEY}', command: '${CONN}' },
    w.scripted('a', { tools: [{ name: 't', description: 'At hunter2-conn' }] }, { env: { C: '${CONN}' } }),
  ]) {
    const report = JSON.stringify(await ui.call('test', { server }))
    expect(report).toContain('[hidden')
    expect(report).not.toContain('hunter2')
  }
})

test('Test hides the secrets of the stored servers, which a server may read from the config', async ({
  w,
}) => {
  const ui = await startUi(w, [
    { serverName: 'on', command: 'x', args: ['--token', 'hunter2-arg'], env: { API_KEY: 'hunter2-env' } },
    {
      serverName: 'off',
      disabled: true,
      url: 'http://u:hunter2-url@127.0.0.1:1',
      headers: { Authorization: 'Bearer hunter2-header' },
    },
  ])
  const args = ['-e', 'console.error(fs.readFileSync(process.argv[1], "utf8"))', ui.file]
  const { value } = await ui.call('test', { server: { serverName: 'a', command: process.execPath, args } })
  expect(value.stderr).toContain('[hidden API_KEY]')
  expect(JSON.stringify(value)).not.toContain('hunter2')
})
