import type { Gateway } from '../gateway/gateway.ts'
import type { DshContext } from './host.ts'

const gateways = new WeakMap<object, Gateway>()

/** The gateway that our row made last in this host. */
export function gatewayOf(ctx: DshContext): Gateway | undefined {
  return gateways.get(ctx.root)
}

export function setGateway(ctx: DshContext, gateway: Gateway): void {
  gateways.set(ctx.root, gateway)
}
