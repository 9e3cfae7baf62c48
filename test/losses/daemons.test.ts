import { execFileSync } from 'node:child_process'
import { LAZY_MCP } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { isAlive } from '../support/processes.ts'
import { describe, eventually, expect, test } from '../support/test.ts'

describe.for(['gateway', 'wrapper'])('through the %s', (mode) => {
  test.for(['an idle stop', 'a crash', 'EOF', 'SIGTERM', 'SIGKILL'] as const)(
    'tmux, ssh-agent and a detached service outlive %s, and the helpers do not',
    async (how, { w }) => {
      const behaviour = { stubborn: true, descendants: true }
      const minutes = how === 'an idle stop' ? 0.05 : 0
      const peer =
        mode === 'gateway'
          ? w.peer([
              ...LAZY_MCP,
              'serve',
              '--config',
              w.config([w.scripted('s', behaviour, { idleTimeout: minutes })]),
            ])
          : w.peer([...LAZY_MCP, `--idle-timeout=${minutes}`, '--', ...w.scriptedCommand('s', behaviour)])
      await peer.initialize()
      const call = (tool: string, args = {}) =>
        mode === 'gateway' ? peer.mcp({ tool, args }) : peer.call(tool, args)
      const start = async (args: object) => Number(/\d+/.exec(textOf(await call('run', args)))![0])

      const socket = w.path('tmux')
      const daemons = await Promise.all([
        start({ command: `tmux -S ${socket} new-session -d -P -F '#{pid}' -s mine` }),
        start({ command: `ssh-agent -s -a ${w.path('agent')} | grep ^SSH_AGENT_PID` }),
        start({ command: 'exec sleep 120', detached: true }),
      ])
      w.onDispose(() => daemons.filter(isAlive).map((pid) => process.kill(pid)))
      const helpers = () => w.events('s').flatMap((event) => event.descendant ?? [])
      await eventually(() => expect(helpers()).toHaveLength(3))

      if (how === 'a crash') process.kill(w.starts('s')[0], 'SIGKILL')
      else if (how === 'EOF') peer.child.stdin.end()
      else if (how !== 'an idle stop') peer.child.kill(how)
      await eventually(() => expect([...w.starts('s'), ...helpers()].filter(isAlive)).toEqual([]))
      expect(daemons.map(isAlive)).toEqual([true, true, true])
      expect(execFileSync('tmux', ['-S', socket, 'list-sessions'], { encoding: 'utf8' })).toMatch(/^mine:/)
    },
  )
})

test.for(['EOF', 'SIGTERM', 'SIGKILL'] as const)(
  'a server that `timeout` has put in a group of its own ends at %s',
  async (how, { w }) => {
    const peer = w.peer([
      ...LAZY_MCP,
      '--',
      'sh',
      '-c',
      'timeout 100 "$@"; exit',
      'sh',
      ...w.scriptedCommand('s', { stubborn: true }),
    ])
    await peer.initialize()
    await peer.call('echo')
    if (how === 'EOF') peer.child.stdin.end()
    else peer.child.kill(how)
    await eventually(() => expect(w.starts('s').map(isAlive)).toEqual([false]))
  },
)
