import { isObject, type JsonObject } from '../../support/json.ts'

/** The keys that a local `$ref` such as `#/$defs/Page` walks, or nothing for any other kind. */
export function pathOf(reference: string): string[] | undefined {
  if (reference !== '#' && !reference.startsWith('#/')) return undefined
  let pointer = reference
  try {
    pointer = decodeURIComponent(reference)
  } catch {
    // A stray % was meant literally.
  }
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
}

/** What a `$ref` points to, or nothing if it dangles or leaves the document. */
export function resolve(root: JsonObject, reference: string): unknown {
  const path = pathOf(reference)
  if (!path) return undefined
  let node: unknown = root
  for (const key of path) {
    if (!(isObject(node) || Array.isArray(node)) || !Object.hasOwn(node, key)) return undefined
    node = (node as JsonObject)[key]
  }
  return node
}
