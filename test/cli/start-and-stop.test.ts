import { existsSync } from 'node:fs'
import { isAlive } from '../support/processes.ts'
import { expect, test } from '../support/test.ts'

/** Makes the scripted server take this long to save its work once its stdin has ended. */
const savingAfter = (ms: number) => `
  const exit = process.exit
  process.exit = () => setTimeout(() => exit(require('fs').writeFileSync('saved', '')), ${ms})`

test.for([
  ['waits for a server that may have something to save', 'wipe', 300, true],
  ['of a read-only tool does not wait for a server that lingers', 'echo', 1800, false],
] as const)('call %s', async ([, tool, ms, saves], { w }) => {
  const entry = w.scripted('s')
  const preload = w.write('slow.cjs', savingAfter(ms))
  const config = w.config([{ ...entry, args: ['--require', preload, ...entry.args] }])
  expect(await w.cli(['call', `s__${tool}`, '--config', config])).toMatchObject({ code: 0 })
  expect(existsSync(w.path('saved'))).toBe(saves)
  expect(w.starts('s').map(isAlive)).toEqual([false])
})

test('status lines up a name in wide characters', async ({ w }) => {
  const { stdout } = await w.cli(['status', '--config', w.config([{ serverName: '茶' }, w.scripted('s')])])
  expect(stdout).toMatch(/^s {7}asleep/m)
  expect(stdout).toMatch(/^茶 {6}invalid/m)
})
