import { diffArrays } from 'diff'
import { isObject, type JsonObject } from '../../support/json.ts'
import { editBlock, editBracketed, layoutOf } from './collections.ts'
import type { Member, Slot, Splice, TextNode, Writer } from './tree.ts'
import { identityOf, isSame } from './values.ts'

/** A member that stays, with its value before and after, or a new one. */
type Pairing = Slot & { old?: unknown; value: unknown }

/** The smallest edits that turn a node's value into `next`. Undefined when it has to be written anew. */
export function reconcile(
  text: string,
  node: TextNode,
  old: unknown,
  next: unknown,
  writer: Writer,
): Splice[] | undefined {
  if (isSame(old, next)) return []
  const members = node.members()
  let slots: Pairing[] | undefined
  if (node.kind === 'map' && isObject(old) && isObject(next)) slots = pairKeys(members, old, next)
  if (node.kind === 'list' && Array.isArray(old) && Array.isArray(next)) slots = pairItems(members, old, next)
  const isBare = members.length === 0 && !/[#/]/.test(text.slice(node.start, node.end))
  if (!slots || isBare || (node.isBlock && slots.length === 0)) return undefined

  const layout = layoutOf(text, node, members[0])
  const inner = slots.flatMap(({ kept, old: was, value }): Splice[] => {
    if (!kept) return []
    const { start, end } = writer.value ? kept.node : kept
    return (
      reconcile(text, kept.node, was, value, writer) ?? [
        { start, end, text: writer.value?.(value, layout) ?? writer.member(kept.key, value, layout) },
      ]
    )
  })
  const edit = node.isBlock ? editBlock : editBracketed
  return [...inner, ...edit({ text, node, members, layout }, slots, writer)]
}

/** A new key goes after the one that it follows in `next`. */
function pairKeys(members: Member[], old: JsonObject, next: JsonObject): Pairing[] | undefined {
  const written = new Set(members.map(({ key }) => key))
  // YAML's `<<` brings keys that are not written here. They can be overridden, but not removed.
  if (Object.keys(old).some((key) => !written.has(key) && !Object.hasOwn(next, key))) return undefined
  const added = new Map<string | undefined, Pairing[]>()
  let previous: string | undefined
  for (const [key, value] of Object.entries(next)) {
    if (written.has(key)) previous = key
    else if (!Object.hasOwn(old, key) || !isSame(old[key], value))
      added.set(previous, [...(added.get(previous) ?? []), { key, value }])
  }
  const kept = members.flatMap((member): Pairing[] => {
    const key = member.key ?? ''
    if (Object.hasOwn(old, key) && !Object.hasOwn(next, key)) return []
    return [{ kept: member, old: old[key], value: next[key] }, ...(added.get(key) ?? [])]
  })
  return [...(added.get(undefined) ?? []), ...kept]
}

function isEditOf(old: unknown, next: unknown): boolean {
  if (typeof old === 'string' && typeof next === 'string') return true
  return isObject(old) && isObject(next) && identityOf(old) === identityOf(next)
}

/** Matches equal items first, and then, in the gaps, those that were edited. */
function pairItems(
  members: Member[],
  old: unknown[],
  next: unknown[],
  [comparator, ...looser]: (typeof isSame)[] = [isSame, isEditOf],
): Pairing[] {
  if (!comparator || old.length === 0) return next.map((value) => ({ value }))
  const slots: Pairing[] = []
  const at = { old: 0, next: 0 }
  let gap = { ...at }
  const closeGap = (): void => {
    const [from, to] = [gap.old, at.old]
    slots.push(
      ...pairItems(members.slice(from, to), old.slice(from, to), next.slice(gap.next, at.next), looser),
    )
  }
  for (const { added, removed, count } of diffArrays(old, next, { comparator })) {
    if (added) at.next += count
    else if (removed) at.old += count
    else {
      closeGap()
      for (let done = 0; done < count; done++, at.old++, at.next++) {
        slots.push({ kept: members[at.old] as Member, old: old[at.old], value: next[at.next] })
      }
      gap = { ...at }
    }
  }
  closeGap()
  return slots
}
