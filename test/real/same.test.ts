import { test } from '../support/test.ts'
import { OFFLINE, published } from './host.ts'
import { expectSameThroughEachProgram } from './same.ts'
import { SERVERS } from './servers.ts'

test.for(Object.keys(SERVERS))('%s is the same through every mode', async (name, { w }) => {
  const { bin, args = [], ...calls } = SERVERS[name]
  w.write('files/note.txt', '')
  Object.assign(w.env, OFFLINE, { MEMORY_FILE_PATH: w.path('memory.jsonl') })
  await expectSameThroughEachProgram(w, name, published(bin, ...args), calls)
})
