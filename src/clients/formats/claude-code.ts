import { asList, asMap, compact, getIn } from '../../config-edit/text/values.ts'
import type { JsonObject } from '../../support/json.ts'
import type { ClientFormat, RuleFile, Rules } from '../format.ts'
import {
  couldMatch,
  hookObstacle,
  listsCommands,
  mentionObstacle,
  PROJECT_SERVER,
  proseOf,
  serverListObstacle,
  stringsAt,
} from '../rules.ts'
import { commonFormat, SHELL_VARIABLES } from './common.ts'

export const claudeCode: ClientFormat = {
  ...commonFormat('Claude Code', SHELL_VARIABLES, { type: 'stdio' }),
  usualFile: '~/.claude.json',
  passedOn: ['alwaysLoad'],
  optional: { sse: true },
  remote: (url, headers) => compact({ type: 'http', url, headers }),
  innerMaps: (value) =>
    Object.keys(asMap(getIn(value, ['projects']))).map((folder) => ({
      path: ['projects', folder, 'mcpServers'],
      whyStay: PROJECT_SERVER,
      place: `in project ${folder}`,
    })),
  commandPolicy: listsCommands,
  rules,
}

const relevantProjects = new WeakMap<JsonObject, unknown[]>()

/** Thousands of projects may be remembered, and each server asks about them. */
function projectsWithServers(projects: JsonObject): unknown[] {
  const found =
    relevantProjects.get(projects) ??
    Object.values(projects)
      .map(asMap)
      .filter((one) => asList(one.disabledMcpServers).length + Object.keys(asMap(one.mcpServers)).length > 0)
  relevantProjects.set(projects, found)
  return found
}

function rules(server: string, files: RuleFile[], entry: JsonObject): Rules {
  // Claude Code gives it to each server, but expands it as unset. Forwarding it would blank it for the others.
  if (JSON.stringify(entry).includes('${CLAUDE_PROJECT_DIR'))
    return { obstacle: 'only Claude Code can fill in ${CLAUDE_PROJECT_DIR}' }
  const prefix = `mcp__${server}__`
  const denied: string[] = []
  for (const { file, value, isGlobal } of files) {
    const concerning = (kind: string): string[] =>
      stringsAt(value, ['permissions', kind]).filter((rule) => couldMatch(rule.replace(/\(.*/s, ''), prefix))
    if (concerning('ask').length > 0) return { obstacle: `an ask rule in ${file} applies to it` }
    for (const rule of concerning('deny')) {
      const tool = `${rule}__` === prefix ? '*' : rule.startsWith(prefix) && rule.slice(prefix.length)
      if (!isGlobal || !tool || /[^\w*-]/.test(tool))
        return { obstacle: `a deny rule in ${file} cannot be carried over` }
      denied.push(tool)
    }
    const projects = projectsWithServers(asMap(getIn(value, ['projects'])))
    if (projects.some((project) => stringsAt(project, ['disabledMcpServers']).includes(server)))
      return { obstacle: 'a project has it switched off' }
    if ((isGlobal ? projects : [value]).some((scope) => getIn(scope, ['mcpServers', server])))
      return { obstacle: 'a project has its own server of this name' }
  }
  // An agent may also list whole servers, by their bare names.
  const agents = proseOf(files).filter(({ text }) => /^mcpServers:/m.test(text))
  return {
    denied,
    obstacle:
      serverListObstacle(files) ??
      hookObstacle(files, prefix) ??
      mentionObstacle(proseOf(files), `mcp__${server}`) ??
      mentionObstacle(agents, server),
  }
}
