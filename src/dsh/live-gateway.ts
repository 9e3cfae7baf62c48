import type { Gateway } from '../gateway/gateway.ts'
import type { DshContext } from './compat/host.ts'

/** The gateway that our row made last in this host. */
export function gatewayOf(ctx: DshContext): Gateway | undefined {
  return perHost<Gateway>('gateway').get(ctx.root)
}

export function setGateway(ctx: DshContext, gateway: Gateway): void {
  perHost<Gateway>('gateway').set(ctx.root, gateway)
}

/** Values by root context. They are kept outside this module, which a hard reload of a row evaluates anew. */
export function perHost<Value>(name: string): WeakMap<object, Value> {
  const shared = globalThis as Record<symbol, WeakMap<object, Value> | undefined>
  const key = Symbol.for(`lazy-mcp.${name}`)
  shared[key] ??= new WeakMap()
  return shared[key]
}
