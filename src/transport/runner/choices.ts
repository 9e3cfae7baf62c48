// What npx or uvx chose to run, kept for later wakes.
import type { Launch } from '../../config/types.ts'

/** What a package runner would run, with which PATH, and where. */
export interface Choice {
  program: string
  path: string
  cwd: string
  /** The runner's own executable, if it tells its child of that. */
  runner?: string
}

/** One launch's entry among the choices. */
export interface KeptChoice {
  earlier?: Choice
  keep(choice: Choice): void
}

/** What its runner chose for each launch, in this process. Deleting one makes it decide again at the next start. */
export const runnerChoices = new WeakMap<Launch, Choice>()
