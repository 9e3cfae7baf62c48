import { join } from 'node:path'
import { ROOT } from '../support/paths.ts'
import type { Workspace } from '../support/workspace.ts'
import { Model, type PlannedCall } from './model.ts'

const MODULES = join(ROOT, 'test/clients/host/node_modules')
const PLATFORM = `${process.platform}-${process.arch}`

export interface Client {
  /** As `lazy-mcp adopt --client` names it. */
  name: string
  /** Writes the user's config, with one stdio server, in the workspace's home. Returns the file's path. */
  configure(w: Workspace, modelUrl: string, server: string, command: string[]): string
  /** The command and the variables for one turn that may use the server's tools. */
  turn(modelUrl: string, server: string): { command: string[]; env: NodeJS.ProcessEnv }
}

export const CLIENTS: Client[] = [
  {
    name: 'claude-code',
    configure: (w, _url, server, [command, ...args]) =>
      w.write('home/.claude.json', {
        hasCompletedOnboarding: true,
        mcpServers: { [server]: { type: 'stdio', command, args } },
      }),
    turn: (url, server) => ({
      command: [
        join(MODULES, `@anthropic-ai/claude-code-${PLATFORM}/claude`),
        '-p',
        'hi',
        '--allowedTools',
        `mcp__${server}`,
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: 'dummy',
        ENABLE_TOOL_SEARCH: 'false',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      },
    }),
  },
  {
    name: 'codex',
    configure: (w, url, server, [command, ...args]) =>
      w.write(
        'home/.codex/config.toml',
        `model = "m"\nmodel_provider = "mock"\n\n[model_providers.mock]\nname = "mock"\nbase_url = "${url}"\nwire_api = "responses"\n\n` +
          `[mcp_servers.${server}]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\nrequired = true\ndefault_tools_approval_mode = "approve"\n`,
      ),
    turn: () => ({ command: [join(MODULES, '.bin/codex'), 'exec', '--skip-git-repo-check', 'hi'], env: {} }),
  },
  {
    name: 'gemini',
    configure(w, _url, server, [command, ...args]) {
      w.write('home/.gemini/trustedFolders.json', { [w.folder]: 'TRUST_FOLDER' })
      return w.write('home/.gemini/settings.json', {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        mcpServers: { [server]: { command, args, trust: true } },
      })
    },
    turn: (url) => ({
      command: [join(MODULES, '.bin/gemini'), '-m', 'gemini-2.5-flash', '-p', 'hi'],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy' },
    }),
  },
  {
    name: 'opencode',
    configure: (w, url, server, command) =>
      w.write('home/.config/opencode/opencode.json', {
        model: 'mock/m',
        provider: {
          mock: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: url, apiKey: 'dummy' },
            models: { m: {} },
          },
        },
        mcp: { [server]: { type: 'local', command } },
      }),
    turn: () => ({
      command: [join(MODULES, `opencode-${PLATFORM}/bin/opencode`), 'run', 'hi'],
      env: {
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        npm_config_offline: 'true',
      },
    }),
  },
]

/** A real client in an empty home, with one server and a scripted model. */
export async function setUp(w: Workspace, client: Client, server: string, command: string[]) {
  const model = await Model.start(w)
  const file = client.configure(w, model.url, server, command)
  /** Runs one turn. `name` is the server's, for a config that has been changed since. */
  const turn = async (call?: Omit<PlannedCall, 'server'>, name = server) => {
    model.reset(call && { server: name, ...call })
    const { command, env } = client.turn(model.url, name)
    const { code, stdout, stderr } = await w.run(command, { env })
    if (code !== 0) throw new Error(`${client.name} exited with ${code}:\n${stdout}\n${stderr}`)
    return model
  }
  return { model, file, turn }
}
