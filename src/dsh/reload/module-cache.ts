import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import type { NodeLoader } from '../compat/cordis.ts'

const commonJs = createRequire(import.meta.url).cache
const { delete: remove, get, keys, set } = Map.prototype

/** Node's ESM and CommonJS caches, by file path. */
export class ModuleCache {
  /** One file may be loaded under several URLs, which differ in their query. */
  readonly #urls = new Map<string, string[]>()
  /** What each ES module loaded through `createRequire`, whose own record is in no cache. */
  readonly #required = new Map<string, NodeJS.Module[]>()

  constructor(private readonly loader: NodeLoader) {
    for (const url of keys.call(loader.loadCache)) {
      const file = fileOf(url)
      if (file) this.#urls.set(file, [...(this.#urls.get(file) ?? []), url])
    }
    for (const parent of new Set(Object.values(commonJs).map((module) => module?.parent))) {
      if (!parent?.filename || commonJs[parent.filename]) continue
      this.#required.set(parent.filename, [
        ...(this.#required.get(parent.filename) ?? []),
        ...parent.children,
      ])
    }
  }

  files(): string[] {
    return [...this.#urls.keys(), ...Object.keys(commonJs)]
  }

  has(file: string): boolean {
    return this.#urls.has(file)
  }

  /** The file that an import would load, if there is one. */
  async resolve(specifier: string, parentUrl: string): Promise<string | undefined> {
    const { loader } = this
    try {
      // The loader's own `version` is wrong for Node 24.0 to 24.11.
      const { url } = loader.getOrCreateModuleJob
        ? loader.resolveSync(parentUrl, { specifier, attributes: {} })
        : await loader.resolve(specifier, parentUrl, {})
      return fileOf(url)
    } catch {
      return undefined
    }
  }

  /** What a loaded file imported statically, or has required so far. */
  async importsOf(file: string): Promise<string[]> {
    // An imported JSON file has a bare record there.
    const imports = (commonJs[file]?.children ?? this.#required.get(file) ?? []).map(({ id }) => id)
    for (const url of this.#urls.get(file) ?? []) {
      for (const job of Object.values(this.#jobsAt(url) ?? {})) {
        const linked = await Promise.resolve(job?.linked).catch(() => [])
        imports.push(...Array.from(linked ?? []).flatMap((child) => fileOf(child.url) ?? []))
      }
    }
    return imports
  }

  /**
   * Makes the next import of these files read the disk. The returned function undoes that, and also forgets
   * the files first loaded since that pass `isOwn`, as Node remembers a failed import for good.
   */
  evict(files: Set<string>, isOwn: (file: string) => boolean): () => void {
    const known = new Set(this.files())
    const urls = [...files].flatMap((file) => this.#urls.get(file) ?? [])
    const jobs = urls.map((url) => [url, this.#jobsAt(url)] as const)
    const modules = [...files].flatMap((file) => (commonJs[file] ? [[file, commonJs[file]] as const] : []))
    this.#forget(files)
    return () => {
      const now = new ModuleCache(this.loader)
      now.#forget(now.files().filter((file) => files.has(file) || (!known.has(file) && isOwn(file))))
      for (const [url, job] of jobs) if (job) set.call(this.loader.loadCache, url, job)
      for (const [file, module] of modules) commonJs[file] = module
    }
  }

  #jobsAt(url: string): ReturnType<NodeLoader['loadCache']['get']> {
    return get.call(this.loader.loadCache, url)
  }

  #forget(files: Iterable<string>): void {
    for (const file of files) {
      for (const url of this.#urls.get(file) ?? []) remove.call(this.loader.loadCache, url)
      delete commonJs[file]
    }
  }
}

function fileOf(url: string): string | undefined {
  return url.startsWith('file:') ? fileURLToPath(url) : undefined
}
