/** What a user would call it, since the name is part of each tool's: `@scope/server-memory@2` is `memory`. */
export function nameOfPackage(spec: string): string | undefined {
  const words = spec
    .replace(/(?<=.)@[^/]*$/, '')
    .split(/[/\\]/)
    .map((part) => part.split(/[^A-Za-z0-9]+/).filter((word) => !/^(?:mcp|server|)$/.test(word)))
    .findLast((found) => found.length > 0)
  return words?.join('-').slice(0, 32)
}
