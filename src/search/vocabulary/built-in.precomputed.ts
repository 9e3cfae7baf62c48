import type { CompiledVocabulary } from '../lexicon.ts'
import { compileVocabulary } from './compile.ts'
import { VOCABULARY } from './index.ts'

// The build runs this file and bundles only its export, so that no search waits for the stemming.
export const BUILT_IN: CompiledVocabulary = compileVocabulary(VOCABULARY)
