import type { Dsh, ToolCall } from './dsh.ts'

export const NO_APPROVAL = { id: 'plugin-reload', config: { approval: false } }

export function reload(name: string, rest: object = {}): ToolCall {
  return ['reload_plugin', { name, ...rest }]
}

/** Source text that registers a tool, whose answer is the value of an expression. It may use `args` and `call`. */
export function tool(name: string, answer: string, fields = '') {
  return `ctx.tools.register({ name: '${name}', description: 'A test tool', parameters: { type: 'object' }, ${fields} output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }, execute: async (args, call) => String(${answer}) });`
}

/** An ES module plugin. Its body starts on line 3. */
export function esm(body: string, head = '') {
  return `${head}; export const inject = ['tools']\nexport async function apply(ctx, config) {\n${body}\n}\n`
}

/**
 * A row that runs a script inside DSH before the model's first request, as other agents' calls would run beside
 * a turn. The script has `call(name, args)`, `reload(name)`, `sleep` and `until`. The tool `outcome` gives its
 * value as JSON.
 */
export function driver(dsh: Dsh, script: string) {
  return dsh.plugin(
    'driver',
    `const { setTimeout: sleep } = process.getBuiltinModule('timers/promises')
    const fs = process.getBuiltinModule('fs')
    const until = async (isSo) => { while (!isSo()) await sleep(2) }
    let count = 0, outcome, agent
    const call = async (name, args = {}, signal = new AbortController().signal) => {
      const { content } = await ctx.tools.execute({ callId: 'driver' + count++, name, arguments: args, agent, signal })
      return content.map(({ text }) => text).join('')
    }
    const reload = (name, rest) => call('reload_plugin', { name, ...rest })
    ctx.on('agent/pre-step', async (step, next) => {
      agent ??= step.agent
      await (outcome ??= (async () => { ${script} })().catch((error) => error.stack))
      return next()
    })
    ${tool('outcome', 'JSON.stringify(await outcome)')}`,
  )
}

/** Runs a turn with a `driver` row, and gives the script's value. */
export async function outcomeOf(dsh: Dsh, env?: NodeJS.ProcessEnv) {
  const { code, stderr, results } = await dsh.run([['outcome', {}]], env)
  if (code !== 0 || results[0]?.startsWith('Error')) throw new Error(`DSH failed: ${results[0]} ${stderr}`)
  return JSON.parse(results[0])
}
