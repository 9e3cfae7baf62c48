import { resolveConfig } from '../config/resolve.ts'
import type { Config } from '../config/types.ts'
import { type Answer, type Caller, failure } from '../gateway/answer.ts'
import { Gateway } from '../gateway/gateway.ts'
import { withStructureInWords } from '../gateway/plain-content.ts'
import { stringifyExact, toPlainValue } from '../protocol/digits.ts'
import type { ToolResult } from '../protocol/mcp.ts'
import { cacheFolder } from '../support/folders.ts'
import { logToStderr } from '../support/product.ts'
import { inheritedEnvironment } from '../transport/environment.ts'
import type * as Api from './api.d.ts'

export const openGateway: typeof Api.openGateway = async (options) => {
  const gateway = new Gateway(withoutDirectTools(await readConfig(options.config)), {
    inherited: options.env ?? inheritedEnvironment(),
    cacheFolder: options.cacheFolder ?? cacheFolder(),
    log: options.log ?? logToStderr,
  })
  try {
    await gateway.load()
  } catch (error) {
    await gateway.close()
    throw error
  }
  return {
    tool: gateway.definition,
    async call(input, { conversation = gateway, signal, onProgress, approve } = {}) {
      const caller = {
        identity: conversation,
        signal,
        onProgress,
        authorize: approve && askFirst(approve, signal),
      }
      return toPlainValue(forModel(gateway, await gateway.handle(input, caller)))
    },
    close: () => gateway.close(),
  }
}

async function readConfig(config: Api.GatewayOptions['config']): Promise<Config> {
  if (typeof config === 'string') return (await import('../config/file.ts')).loadConfigFile(config)
  return resolveConfig(config, { locate: () => 'config' })
}

/** The host offers one tool, so no answer may send the model to another. */
function withoutDirectTools(config: Config): Config {
  return { ...config, servers: config.servers.map((server) => ({ ...server, directTools: false })) }
}

function askFirst(
  approve: NonNullable<Api.CallOptions['approve']>,
  signal?: AbortSignal,
): Caller['authorize'] {
  return async ({ isInScript: _, ...call }, run) =>
    (await approve(toPlainValue(call))) === true
      ? run(call.args, signal)
      : failure(`The call of ${call.server}__${call.tool.name} was not approved, and did not run.`)
}

function forModel({ guard }: Gateway, { result, paged }: Answer): ToolResult {
  if (paged) return result
  const { structuredContent, ...rest } = result
  const isTooLong = structuredContent !== undefined && !guard.admits(stringifyExact(structuredContent))
  const whole = isTooLong || result.content.length === 0 ? withStructureInWords(result) : result.content
  return { ...(isTooLong ? rest : result), content: guard.apply(whole, structuredContent) }
}
