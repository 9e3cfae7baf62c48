import type { SearchableServer } from './types.ts'

export function serverTopic(server: SearchableServer): string {
  const text = server.about ?? server.tools.map((tool) => tool.name).join(', ')
  return text.replace(/\s+/g, ' ').slice(0, 120)
}
