import { type Effect, type Entry, type Fiber, fiberOf, fibersOf, type Root } from './cordis.ts'

/** Services whose restart ends the running turn, or cuts it off from its log or its user. */
const TURN_SERVICES = [
  'tools',
  'agents',
  'agentLoop',
  'agentPresets',
  'sessions',
  'sessionPersistence',
  'llm',
  'systemPrompt',
  'webServer',
  'connection',
  'apiProxy',
]
/** Those that also matter to a call from a Code Mode program, a subagent or a workflow. */
const NESTING_SERVICES = ['codeRuntime', 'subagents', 'workflowEngine']
const RULE_LABEL =
  /^tools\.(?:guard|restrict)\(|"(?:tools\/(?:(?:pre-|post-)?execute|code-dispatch-log)|fs\/(?:edit|write)-intent)"/
const HEADLESS_RUNNER = '@deepseek-ai/dsh-headless'

/** The fibers that stop when these entries do: their own, and all that inject a service of a stopping one. */
export function fibersStoppedBy(root: Root, entries: Entry[]): Set<Fiber> {
  const all = fibersOf(root)
  const stopped = new Set(entries.flatMap((entry) => fiberOf(entry) ?? []))
  for (const fiber of stopped) {
    for (const other of all) {
      const injects = Object.keys(other.inject).some((name) => other.store?.[name]?.fiber === fiber)
      if (injects || other.parent.fiber === fiber) stopped.add(other)
    }
  }
  return stopped
}

/** What the running turn needs this fiber for, if anything. */
export function roleInTurn(fiber: Fiber, isNested: boolean): string | undefined {
  if (fiberOf(fiber.entry) === fiber && fiber.entry?.options.name === HEADLESS_RUNNER) return 'runs the task'
  const services = isNested ? [...TURN_SERVICES, ...NESTING_SERVICES] : TURN_SERVICES
  const service = services.find((name) => fiber.store?.[name]?.fiber === fiber)
  return service && `provides the service "${service}"`
}

/** Whether the fiber has a guard or restriction, or a hook that can stop a call or change its result or log. */
export function rulesOverCalls(fiber: Fiber): boolean {
  const isRule = ({ label, children }: Effect): boolean => RULE_LABEL.test(label) || children.some(isRule)
  return fiber.getEffects().some(isRule)
}
