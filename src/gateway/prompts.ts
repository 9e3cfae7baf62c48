import { qualifiedName } from '../catalog/names.ts'
import type { Prompt } from '../protocol/mcp.ts'
import { nearest } from '../support/suggest.ts'
import { oneLine, quote } from '../support/text.ts'
import type { Backend } from './backend.ts'
import type { LoadOptions } from './catalog-loader.ts'
import type { Context } from './context.ts'
import { afterServer } from './lookup.ts'
import { admits, GET_PROMPT, refuseIfExcluded } from './pseudo-tools.ts'
import type { ServerRegistry } from './registry.ts'

export interface FoundPrompt {
  backend: Backend
  prompt: Prompt
  /** `server__prompt`. */
  name: string
}

export function promptsOf(backend: Backend): FoundPrompt[] {
  const prompts = backend.catalog?.lists.prompts ?? []
  return prompts.map((prompt) => ({ backend, prompt, name: qualifiedName(backend.name, prompt.name) }))
}

export function allPrompts({ backends }: ServerRegistry): Prompt[] {
  return backends
    .filter((backend) => admits(backend, GET_PROMPT))
    .flatMap(promptsOf)
    .map(({ prompt, name }) => ({ ...prompt, name }))
}

/** Finds the one prompt that a name means. It may be spelt in any way that a tool's may. */
export async function lookUpPrompt(
  { registry, catalogLoader, formatCall }: Context,
  { name: typed, server }: { name: string; server?: string },
  options: LoadOptions,
): Promise<FoundPrompt> {
  const scope = server === undefined ? registry.backends : [registry.get(server)]
  const prefixed = scope.filter(({ name }) => afterServer(typed, name) !== undefined)
  const concerned = prefixed.length > 0 ? prefixed : scope
  await catalogLoader.list(concerned, concerned.length === 1 ? options : { signal: options.signal })
  const known = concerned.flatMap(promptsOf)
  const found = known.filter(
    ({ backend, prompt, name }) =>
      name === typed || [typed, afterServer(typed, backend.name)].includes(prompt.name),
  )
  if (found[0] && found.length === 1) {
    refuseIfExcluded(found[0].backend, GET_PROMPT)
    return found[0]
  }
  if (found.length > 1) {
    const spellings = found.map(({ backend, prompt }) => quote(`${backend.name}:${prompt.name}`))
    throw new Error(`${quote(typed)} is ambiguous, so nothing ran. Use ${spellings.join(' or ')}.`)
  }
  const [meant] = nearest(
    typed,
    known.map(({ name }) => name),
  )
  const advice = meant
    ? `Did you mean ${meant}?`
    : `${formatCall({ search: '', only: 'prompts' })} lists them.`
  throw new Error(
    [`There is no known prompt ${quote(typed)}. ${advice}`, ...catalogLoader.gaps(concerned)].join('\n'),
  )
}

/** `city, state?` */
export function argumentList(prompt: Prompt): string {
  return oneLine(
    (prompt.arguments ?? []).map(({ name, required }) => (required ? name : `${name}?`)).join(', '),
    300,
  )
}
