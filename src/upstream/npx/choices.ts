import type { Launch } from '../../config/types.ts'
import type { Choice } from './pinned.ts'

/** What npx chose for each launch, in this process. Deleting one makes npx decide again at the next start. */
export const npxChoices = new WeakMap<Launch, Choice>()
