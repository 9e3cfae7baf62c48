import type { Agent, DshContext, SessionLog } from './host.ts'

export function logOf(agent: Agent | undefined): SessionLog {
  return agent?.session?.snapshotEvents?.() ?? agent?.session?.events ?? []
}

export function workspaceOf(ctx: DshContext, agent: Agent | undefined): string {
  const session = agent?.session
  return (session && ctx.get('workingDirectory')?.get(session)) ?? session?.header?.cwd ?? process.cwd()
}

/** Headless DSH has the service too, with nobody behind it. From 0.1.5 it tells that only when asked. */
export function mayHaveUser(ctx: DshContext): boolean {
  const service = ctx.get('userQuestions')
  return service !== undefined && !('provider' in service && service.provider === undefined)
}
