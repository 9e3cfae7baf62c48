#!/usr/bin/env node
// dsh-mcp-lazy-adopt: `lazy-mcp adopt --client dsh`, with the default profile that this command has always had.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { homeOf } from '../adopt/patches/profiles.ts'

const args = process.argv.slice(2)
const { values } = parseArgs({ args, strict: false, options: { 'dsh-home': { type: 'string' } } })
const named = values['dsh-home']
const home = homeOf({ dshHome: typeof named === 'string' ? named : undefined })
const profile = existsSync(join(home, 'profiles/web/package.json')) ? ['--profile', 'web'] : []
const { runProgram } = await import('./program.ts')
await runProgram([...process.argv.slice(0, 2), 'adopt', '--client', 'dsh', ...profile, ...args])
