import { adoptJson, read } from '../adopt/support.ts'
import { realServer } from '../support/paths.ts'
import { describe, expect, test } from '../support/test.ts'
import { CLIENTS, setUp } from './clients.ts'

const EVERYTHING = [process.execPath, realServer('everything')]

/** How each client's file refers to a variable that looks secret, and approves the gateway as its user would. */
const EDITS: Record<string, { variable: [string, string]; approval?: [string, string] }> = {
  'claude-code': { variable: ['"type"', '"env": {"GIVEN": "${MY_TOKEN}"}, "type"'] },
  codex: {
    variable: ['required', 'env_vars = ["MY_TOKEN"]\nrequired'],
    approval: ['required', 'default_tools_approval_mode = "approve"\nrequired'],
  },
  gemini: {
    variable: ['"trust"', '"env": {"GIVEN": "$MY_TOKEN"}, "trust"'],
    approval: ['"command"', '"trust": true, "command"'],
  },
  opencode: { variable: ['"type"', '"environment": {"GIVEN": "{env:MY_TOKEN}"}, "type"'] },
}

describe.for(CLIENTS)('$name', (client) => {
  test.for([
    ['wrapped', [], 'demo', { tool: 'get-env', args: {} }],
    ['moved', ['--gateway'], 'lazy-mcp', { tool: 'mcp', args: { tool: 'demo__get-env' } }],
  ] as const)(
    'calls a server that adopt %s, which still gets its variable',
    async ([action, flags, name, call], { w }) => {
      const { file, turn } = await setUp(w, client, 'demo', EVERYTHING)
      const { variable, approval } = EDITS[client.name]
      const edit = ([from, to]: [string, string]) =>
        w.write(
          file.slice(w.folder.length),
          read(file).replace(from, () => to),
        )
      edit(variable)
      expect((await adoptJson(w, ['--client', client.name, '--write', ...flags])).adoptions).toMatchObject([
        { action },
      ])
      if (action === 'moved' && approval) edit(approval)

      w.env.MY_TOKEN = 'from-the-shell'
      // Codex shows the model `_` for `-`.
      const shown = (word: string) => (client.name === 'codex' ? word.replace('-', '_') : word)
      const { results } = await turn({ ...call, tool: shown(call.tool) }, shown(name))
      expect(results).toMatch(
        client.name === 'codex' ? /MY_TOKEN[\\": ]+from-the-shell/ : /GIVEN[\\": ]+from-the-shell/,
      )
      expect((await adoptJson(w, ['--undo', '--write'])).adoptions).toMatchObject([{ action: 'restored' }])
      expect(read(file)).not.toContain('lazy-mcp.cjs')
    },
  )
})
