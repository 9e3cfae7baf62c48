import { pathToFileURL } from 'node:url'
import type { Dsh } from '../../support/dsh.ts'

// Rows that give the pinned DSH the interfaces of the versions after 0.2.1, as their source has them. They show
// that we use those interfaces rightly, and nothing about how a later DSH behaves behind them.

/** The pinned registry's own stages, which look a tool up in the caller's source. */
const PIPELINE = `export class ToolExecutionPipeline {
  constructor(ctx, source) {
    const get = (name, agent) => source.get(name, agent)
    this.stages = Object.create(ctx.tools[Symbol.for('cordis.original')], { get: { value: get } })
  }
  prepare(call) { return this.stages.prepareScheduledExecution(call) }
  dispatch(execution) { return this.stages.dispatchScheduledExecution(execution) }
  async complete(execution, { kind, result }) {
    const stage = { 'post-result': 'finalizeScheduledExecution', 'final-result': 'finishScheduledExecution' }[kind]
    return this.stages[stage](execution, result)
  }
}`

/** `execute` takes only a batch, and no longer runs one nested call. */
export function batchesOnly(dsh: Dsh) {
  return dsh.plugin(
    'batches',
    `const tools = ctx.tools[Symbol.for('cordis.original')]
     tools.checkGuards = tools.guardReason
     tools.execute = async () => { throw new Error('Tool batch execution failed') }`,
  )
}

function pipelineModule(dsh: Dsh) {
  const url = pathToFileURL(dsh.w.write('pipeline-module.mjs', PIPELINE)).href
  return dsh.plugin(
    'pipeline',
    `process.getBuiltinModule('module').registerHooks({
       resolve: (name, context, next) =>
         name === '@deepseek-ai/dsh-tools/pipeline' ? { url: '${url}', shortCircuit: true } : next(name, context),
     })`,
  )
}

/** `get` misses servers' tools, as it does in Code Mode, and only `registered` finds them. */
function narrowLookup(dsh: Dsh) {
  return dsh.plugin(
    'lookup',
    `const tools = ctx.tools[Symbol.for('cordis.original')]
     tools.registered = tools.get
     tools.get = (name, agent) => (name.startsWith('mcp__') ? undefined : tools.registered(name, agent))`,
  )
}

export const LATER_REGISTRIES = [
  { name: 'the shape of 0.2.2', rows: (dsh: Dsh) => [batchesOnly(dsh), pipelineModule(dsh)] },
  {
    name: 'the shape of 0.2.3',
    rows: (dsh: Dsh) => [batchesOnly(dsh), pipelineModule(dsh), narrowLookup(dsh)],
  },
]
