import { subscribe } from 'node:diagnostics_channel'

/**
 * For a command that ends soon. V8 would optimize the HTTP client's WebAssembly parser in the background, and Node
 * waits about 40 ms for that before it exits. The flag is set late, as V8 takes no more of our bytecode after it.
 */
export function expectShortLife(): void {
  subscribe('undici:client:beforeConnect', () =>
    process.getBuiltinModule('v8').setFlagsFromString('--liftoff-only'),
  )
}
