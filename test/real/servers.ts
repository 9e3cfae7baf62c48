export type Call = [tool: string, args: object]

export interface Calls {
  /** Calls that work with no account. They leave the server's files as they found them. */
  works?: Call[]
  /** Calls that the server turns down by itself, or that fail for want of a network. */
  fails: Call[]
}

export interface RealServer extends Calls {
  bin: string
  args?: string[]
}

const TEA = { name: '绿茶', entityType: 'drink', observations: ['80 °C'] }
const THOUGHT = { thought: 'Boil water', thoughtNumber: 1, totalThoughts: 2, nextThoughtNeeded: true }

export const SERVERS: Record<string, RealServer> = {
  everything: {
    bin: 'mcp-server-everything',
    works: [
      ['echo', { message: 'tea 🍵' }],
      ['get-tiny-image', {}],
      ['get-structured-content', { location: 'Chicago' }],
      ['get-annotated-message', { messageType: 'success', includeImage: true }],
      ['get-resource-links', { count: 2 }],
    ],
    fails: [['get-sum', { a: 'one' }]],
  },
  filesystem: {
    bin: 'mcp-server-filesystem',
    args: ['files'],
    works: [
      ['write_file', { path: 'note.txt', content: 'one\r\n二\n' }],
      ['read_text_file', { path: 'note.txt' }],
      ['directory_tree', { path: '.' }],
    ],
    fails: [['read_text_file', { path: 'missing.txt' }]],
  },
  memory: {
    bin: 'mcp-server-memory',
    works: [
      ['create_entities', { entities: [TEA] }],
      ['search_nodes', { query: '茶' }],
      ['delete_entities', { entityNames: [TEA.name] }],
    ],
    fails: [['add_observations', { observations: [{ entityName: 'coffee', contents: ['hot'] }] }]],
  },
  thinking: {
    bin: 'mcp-server-sequential-thinking',
    works: [
      ['sequentialthinking', THOUGHT],
      ['sequentialthinking', { ...THOUGHT, thoughtNumber: 2 }],
    ],
    fails: [['sequentialthinking', {}]],
  },
  github: { bin: 'mcp-server-github', fails: [['get_issue', { owner: 'nobody' }]] },
  maps: { bin: 'mcp-server-google-maps', fails: [['maps_elevation', {}]] },
  slack: { bin: 'mcp-server-slack', fails: [['slack_post_message', {}]] },
  notion: { bin: 'notion-mcp-server', fails: [['API-get-self', {}]] },
  context7: { bin: 'context7-mcp', fails: [['resolve-library-id', {}]] },
  tavily: { bin: 'tavily-mcp', fails: [['tavily_search', { query: 'tea' }]] },
  playwright: { bin: 'playwright-mcp', args: ['--headless'], fails: [['browser_navigate', {}]] },
  chrome: { bin: 'chrome-devtools-mcp', args: ['--no-performance-crux'], fails: [['new_page', {}]] },
}
