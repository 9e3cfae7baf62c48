import { existsSync } from 'node:fs'
import { isAlive } from '../support/processes.ts'
import { expect, test } from '../support/test.ts'

/** Makes the scripted server take this long to save its work once its stdin has ended. */
const savingAfter = (ms: number) => `
  const exit = process.exit
  process.exit = () => setTimeout(() => exit(require('fs').writeFileSync('saved', '')), ${ms})`

test.for(['wipe', 'echo'])('call of %s gives the server time to save its work', async (tool, { w }) => {
  const entry = w.scripted('s')
  const preload = w.write('slow.cjs', savingAfter(300))
  const config = w.config([{ ...entry, args: ['--require', preload, ...entry.args] }])
  expect(await w.cli(['call', `s__${tool}`, '--config', config])).toMatchObject({ code: 0 })
  expect(existsSync(w.path('saved'))).toBe(true)
  expect(w.starts('s').map(isAlive)).toEqual([false])
})

test('status lines up a name in wide characters', async ({ w }) => {
  const { stdout } = await w.cli(['status', '--config', w.config([{ serverName: '茶' }, w.scripted('s')])])
  expect(stdout).toMatch(/^s {7}asleep/m)
  expect(stdout).toMatch(/^茶 {6}invalid/m)
})
