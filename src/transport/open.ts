import type { Launch } from '../config/types.ts'
import { ServerProcess } from './process/server-process.ts'
import type { LaunchContext, Transport } from './transport.ts'

export async function openTransport(launch: Launch, context: LaunchContext): Promise<Transport> {
  if (launch.transport === 'stdio') return ServerProcess.start(launch, context)
  const { HttpTransport } = await import('./http/http-transport.ts')
  return new HttpTransport(launch, context.secrets)
}
