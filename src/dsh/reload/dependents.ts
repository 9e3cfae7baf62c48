import {
  type Effect,
  type Entry,
  type Fiber,
  fiberOf,
  fibersOf,
  providerOf,
  provides,
  type Root,
} from '../compat/cordis.ts'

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
const NESTING_SERVICES = ['codeRuntime', 'ptcRuntime', 'subagents', 'workflowEngine']
const RULE_LABEL =
  /^tools\.(?:guard|restrict)\(|"(?:tools\/(?:(?:pre-|post-)?execute|(?:code|ptc)-dispatch-log)|fs\/(?:edit|write)-intent)"/
/** Marks the rows `tool-executor-*` and `tool-registry-*` of versions after 0.2.1, and any that take their place. */
const EXECUTOR_LABEL = /^tools\.set(?:Executor|Root)\(/
const HEADLESS_RUNNER = '@deepseek-ai/dsh-headless'

/** The fibers that stop when these entries do: their own, and all that inject a service of a stopping one. */
export function fibersStoppedBy(root: Root, entries: Entry[]): Set<Fiber> {
  const all = fibersOf(root)
  const stopped = new Set(entries.flatMap((entry) => fiberOf(entry) ?? []))
  for (const fiber of stopped) {
    for (const other of all) {
      const injects = Object.keys(other.inject).some((name) => providerOf(other, name) === fiber)
      if (injects || other.parent.fiber === fiber) stopped.add(other)
    }
  }
  return stopped
}

/** What the running turn needs this fiber for, if anything. */
export function roleInTurn(fiber: Fiber, isNested: boolean): string | undefined {
  if (fiberOf(fiber.entry) === fiber && fiber.entry?.options.name === HEADLESS_RUNNER) return 'runs the task'
  if (hasEffect(fiber, EXECUTOR_LABEL)) return 'carries out the tool calls'
  const services = isNested ? [...TURN_SERVICES, ...NESTING_SERVICES] : TURN_SERVICES
  const service = services.find((name) => provides(fiber, name))
  return service && `provides the service "${service}"`
}

/** Whether the fiber has a guard or restriction, or a hook that can stop a call or change its result or log. */
export function rulesOverCalls(fiber: Fiber): boolean {
  return hasEffect(fiber, RULE_LABEL)
}

/**
 * The functions above read Cordis's internals, and would find nothing if those changed. So they are tried on
 * what must be there: plugins inject `tools`, and the call gate has hooks on the root.
 */
export function canTraceDependents(root: Root): boolean {
  const all = fibersOf(root)
  const registries = all.filter((fiber) => provides(fiber, 'tools'))
  const usesOne = (fiber: Fiber): boolean =>
    registries.some((registry) => registry !== fiber && providerOf(fiber, 'tools') === registry)
  return all.some(usesOne) && rulesOverCalls(root.fiber)
}

function hasEffect(fiber: Fiber, pattern: RegExp): boolean {
  const matches = ({ label, children }: Effect): boolean => pattern.test(label) || children.some(matches)
  return fiber.getEffects().some(matches)
}
