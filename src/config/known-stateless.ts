// Widely used servers that keep nothing in their process from one call to the next, as their sources show.
import { basename } from 'node:path'
import type { Launch, StdioLaunch } from './types.ts'

/** Each package, with the command that it installs. */
const PACKAGES: Record<string, string> = {
  // It keeps only the client's roots, and each new process asks for those.
  '@modelcontextprotocol/server-filesystem': 'mcp-server-filesystem',
  // It reads and writes its file at every call.
  '@modelcontextprotocol/server-memory': 'mcp-server-memory',
  // Each call of these is one request to a web service.
  '@modelcontextprotocol/server-github': 'mcp-server-github',
  '@modelcontextprotocol/server-google-maps': 'mcp-server-google-maps',
  '@modelcontextprotocol/server-slack': 'mcp-server-slack',
  '@notionhq/notion-mcp-server': 'notion-mcp-server',
  '@upstash/context7-mcp': 'context7-mcp',
  'tavily-mcp': 'tavily-mcp',
  'mcp-server-fetch': 'mcp-server-fetch',
  'github-mcp-server': 'github-mcp-server',
  // Each call names its repository.
  'mcp-server-git': 'mcp-server-git',
  'mcp-server-time': 'mcp-server-time',
}

const GITHUB_IMAGE = /^ghcr\.io\/github\/github-mcp-server(?:[:@].+)?$/
const RUNNERS = ['npx', 'pnpx', 'bunx', 'uvx', 'node']
/** Any other flag may take a value, which is then not what runs. */
const PLAIN_FLAG = /^(?:-[yq]|--yes|--quiet)$/

/** Goes by the program that runs, never by the entry's name or by what the server calls itself. */
export function isKnownStateless(launch: Launch): boolean {
  return launch.transport === 'stdio' && runsKnownPackage(launch) && !hasDynamicToolsets(launch)
}

/** In this mode, GitHub's server keeps the toolsets that calls have turned on. */
function hasDynamicToolsets({ args, env, envFrom }: StdioLaunch): boolean {
  const settings = [args, ...[process.env, env, envFrom].map(Object.keys)].flat()
  return settings.some((setting) => /dynamic.toolsets/i.test(setting))
}

function runsKnownPackage(launch: StdioLaunch): boolean {
  const command = basename(launch.command).replace(/\.(?:cmd|exe)$/i, '')
  if (command === 'docker') return launch.args.some((arg) => GITHUB_IMAGE.test(arg))
  if (!RUNNERS.includes(command)) return Object.values(PACKAGES).includes(command)
  const target = (launch.args.find((arg) => !PLAIN_FLAG.test(arg)) ?? '').replaceAll('\\', '/')
  if (command !== 'node') return Object.hasOwn(PACKAGES, target.replace(/(?<=.)(?:@|==)[^/:]+$/, ''))
  const folder = target.split('/node_modules/').slice(1).at(-1) ?? ''
  return Object.entries(PACKAGES).some(
    ([name, bin]) => folder.startsWith(`${name}/`) || folder === `.bin/${bin}`,
  )
}
