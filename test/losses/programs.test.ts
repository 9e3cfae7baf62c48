import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { powerShell, programOnPath, systemProgram } from '../../src/support/programs.ts'
import { snapshot } from '../adopt/support.ts'
import { configure, protectedServer, startLogin } from '../auth/support.ts'
import { ROOT } from '../support/paths.ts'
import { eventually, expect, test } from '../support/test.ts'

test("Windows's own programs are named by their full paths", () => {
  expect(systemProgram('rundll32.exe')).toBe('C:\\Windows\\System32\\rundll32.exe')
  expect(powerShell('exit')[0]).toBe('C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\powershell.exe')
})

test("no source file names one of Windows's programs in another way", () => {
  const bare = /(?<!systemProgram\()'(?:powershell|rundll32|taskkill)(?:\.exe)?'/
  expect(Object.entries(snapshot(join(ROOT, 'src'))).filter(([, text]) => bare.test(text))).toEqual([])
})

test('a program is never taken from a folder that PATH names relatively', ({ w }) => {
  const mine = w.write('bin/tool', '', 0o755)
  expect(programOnPath('tool', ['', '.', w.path('bin')].join(delimiter))).toBe(mine)
  expect(programOnPath('biome', 'node_modules/.bin')).toBeUndefined()
})

test("a project's own dsh is not run", async ({ w }) => {
  w.write('project/dsh', `#!/bin/sh\n: >${w.path('ran')}`, 0o755)
  w.write('home/.dsh/profiles/web/package.json', {})
  w.write('home/.dsh/profiles/web/cordis.patch.yml', '[]')
  const options = { cwd: w.path('project'), env: { PATH: '.' } }
  expect((await w.cli(['status', '--profile', 'web'], options)).stderr).toContain('needs dsh on PATH')
  await w.cli(['adopt', '--client', 'dsh'], options)
  expect(existsSync(w.path('ran'))).toBe(false)
})

test('the browser is found on PATH', async ({ w }) => {
  configure(w, (await protectedServer(w)).entry)
  w.write('bin/browser', `#!/bin/sh\n: >${w.path('ran')}`, 0o755)
  startLogin(w, ['p'], { BROWSER: 'browser', PATH: w.path('bin') })
  await eventually(() => expect(existsSync(w.path('ran'))).toBe(true))
})
