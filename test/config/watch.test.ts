import { execFileSync } from 'node:child_process'
import { appendFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { vi } from 'vitest'
import { loadConfigFile } from '../../src/config/file.ts'
import type { Config } from '../../src/config/types.ts'
import { watchConfigFile } from '../../src/config/watch.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const entry = (name: string) => `  - {serverName: ${name}, command: x}\n`
const config = (...names: string[]) => `servers:\n${names.map(entry).join('')}`

/** Gives each verdict: the servers that were accepted, or the reason for a refusal. */
function follow(w: Workspace, file: string, current: Config = loadConfigFile(file)) {
  vi.useFakeTimers()
  const verdicts: string[] = []
  const stop = watchConfigFile(file, {
    current: () => current,
    accept: ({ servers }) => verdicts.push(servers.map(({ name }) => name).join()),
    refuse: (reason) => verdicts.push(reason),
  })
  w.onDispose(() => {
    stop()
    vi.useRealTimers()
  })
  vi.advanceTimersByTime(1000)
  return verdicts
}

test.for<[string, (w: Workspace) => void]>([
  ['in place', (w) => w.write('real/config.yml', config('b'))],
  ['by a rename', (w) => renameSync(w.write('new', config('b')), w.path('real/config.yml'))],
  ['over the link', (w) => renameSync(w.write('new', config('b')), w.path('link.yml'))],
  [
    'by pointing the link elsewhere',
    (w) => {
      rmSync(w.path('link.yml'))
      symlinkSync(w.write('other.yml', config('b')), w.path('link.yml'))
    },
  ],
  [
    'by replacing the folder',
    (w) => {
      rmSync(w.path('real'), { recursive: true })
      w.write('real/config.yml', config('b'))
    },
  ],
])('a save %s applies once, within a second', ([, save], { w }) => {
  symlinkSync(w.write('real/config.yml', config('a')), w.path('link.yml'))
  const verdicts = follow(w, w.path('link.yml'))
  save(w)
  vi.advanceTimersByTime(1000)
  expect(verdicts).toEqual(['a', 'b'])
  vi.advanceTimersByTime(5000)
  expect(verdicts).toHaveLength(2)
})

test('a slow save is judged only when it is whole, whenever it starts', ({ w }) => {
  const file = w.write('config.yml', config('a', 'b'))
  const verdicts = follow(w, file)
  for (let round = 0; round < 20; round++) {
    const steps = [
      () => rmSync(file),
      () => writeFileSync(file, ''),
      () => appendFileSync(file, config('a')),
      () => appendFileSync(file, entry('b')),
    ]
    for (const step of steps) {
      step()
      vi.advanceTimersByTime(150)
    }
    vi.advanceTimersByTime(1000 + 30 * round)
  }
  expect(new Set(verdicts)).toEqual(new Set(['a,b']))
})

test('a file that stays missing or empty is refused, until it is back', ({ w }) => {
  const file = w.write('config.yml', config('a'))
  const verdicts = follow(w, file)
  for (const step of [
    () => rmSync(file),
    () => w.write('config.yml', '# none'),
    () => w.write('config.yml', config('a')),
  ]) {
    step()
    vi.advanceTimersByTime(2000)
  }
  expect(verdicts).toEqual([
    'a',
    expect.stringContaining('no such config'),
    expect.stringContaining('is empty'),
    'a',
  ])
})

test('a pipe, such as --config <(decrypt), is not read a second time', ({ w }) => {
  execFileSync('mkfifo', [w.path('pipe')])
  expect(follow(w, w.path('pipe'), loadConfigFile(w.write('first.yml', config('a'))))).toEqual([])
})
