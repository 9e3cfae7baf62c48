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

/** Finds what the references of one schema point to. */
export class References {
  readonly #root: JsonObject
  #named: Map<string, JsonObject> | undefined

  constructor(root: JsonObject) {
    this.#root = root
  }

  /** Nothing if the reference dangles or leaves the document. */
  resolve(reference: string): unknown {
    const [id = '', fragment = ''] = reference.split('#')
    const path = pathOf(`#${fragment}`)
    if (!path) return this.#byName(`#${fragment}`)
    let node: unknown = id === '' ? this.#root : this.#byName(id)
    for (const key of path) {
      if (!(isObject(node) || Array.isArray(node)) || !Object.hasOwn(node, key)) return undefined
      node = (node as JsonObject)[key]
    }
    return node
  }

  #byName(name: string): JsonObject | undefined {
    this.#named ??= namedSchemas(this.#root)
    return this.#named.get(name)
  }
}

/** By `$id`, and by anchor with its `#`. Draft-07 writes an anchor as an `$id`. */
function namedSchemas(root: JsonObject): Map<string, JsonObject> {
  const named = new Map<string, JsonObject>()
  const nodes: object[] = [root]
  for (const node of nodes) {
    for (const [key, value] of Object.entries(node)) {
      if (typeof value === 'object' && value !== null) nodes.push(value)
      else if (key === '$id') named.set(String(value).replace(/#$/, ''), node as JsonObject)
      else if (key === '$anchor' || key === '$dynamicAnchor') named.set(`#${value}`, node as JsonObject)
    }
  }
  return named
}
