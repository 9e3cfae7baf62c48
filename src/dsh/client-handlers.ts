import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import { codeOf } from '../support/errors.ts'
import type { ClientHandlers } from '../upstream/callers/caller.ts'
import { NOBODY } from '../upstream/callers/router.ts'
import type { Agent, DshContext } from './compat/host.ts'
import { mayHaveUser, workspaceOf } from './compat/session.ts'

/** Answers a server for one agent: roots are its workspace, and elicitation is DSH's own question card. */
export function handlersFor(ctx: DshContext, agent: Agent | undefined): ClientHandlers {
  const workspace = workspaceOf(ctx, agent)
  const service = ctx.get('userQuestions')
  return {
    capabilities: mayHaveUser(ctx) ? ['form', 'url', 'roots'] : ['roots'],
    roots: [{ uri: pathToFileURL(workspace).href, name: basename(workspace) }],
    async answer(question, signal) {
      if (!service) throw new Error(NOBODY)
      const { elicit } = await import('./elicitation.ts')
      try {
        return await elicit(
          question,
          async (questions) => (await service.ask({ questions, agent, signal })).answers,
        )
      } catch (error) {
        if (codeOf(error) === 'ASK_CANCELLED') return { action: 'cancel' }
        if (codeOf(error) === 'NO_PROVIDER') throw new Error(NOBODY)
        throw codeOf(error) === 'DELEGATED_CALLER' ? new Error('a subagent cannot ask the user') : error
      }
    },
  }
}
