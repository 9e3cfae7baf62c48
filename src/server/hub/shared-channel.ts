import type { Relayed } from '../../relay/relay.ts'
import type { Multiplexer } from '../../relay/sharing/multiplexer.ts'
import type { SharedSession } from '../../relay/sharing/shared-session.ts'
import type { ServerChannel } from '../../upstream/channel.ts'
import type { Conversation, Send } from '../../wire/conversation.ts'
import { readEnvelopes } from '../../wire/envelope.ts'
import { INTERNAL_ERROR } from '../../wire/error-codes.ts'

/** Who waits for the end of each process. A handler on the promise itself would keep an ended session in memory. */
const waiting = new WeakMap<Promise<string>, Set<(cause: string) => void>>()

/** Makes a shared server look to a gateway like a process of its own, which ends when the real one does. */
export async function sharedChannel(
  session: SharedSession,
  modernServer: () => Multiplexer<Relayed>,
  shareSecrets: () => () => void,
): Promise<ServerChannel> {
  const { error } = await session.greet()
  const refusal = JSON.parse(error ?? '{}') as { code?: number; message?: string } | null
  if (refusal?.code === INTERNAL_ERROR) throw new Error(refusal.message)
  let deliver: Send = () => {}
  const send: Send = (line) => deliver(line)
  // A server that refuses the handshake speaks the modern era alone.
  const modern = error ? modernServer() : undefined
  const guest = modern ? asConversation(modern, send) : session.join(send)
  const { release, ended } = (modern?.shared ?? session).relay.engage()
  const { promise, detach } = follow(ended)
  const unshare = shareSecrets()
  const stop = (): Promise<void> => {
    release()
    detach()
    unshare()
    return guest.close()
  }
  return {
    ended: promise,
    stop,
    kill: stop,
    send: (line) => guest.receive(line),
    read(take) {
      deliver = take
    },
    noteStray: () => {},
    lastOutput: () => '',
  }
}

function follow(ended: Promise<string>): { promise: Promise<string>; detach(): void } {
  const listeners = waiting.get(ended) ?? listenersOf(ended)
  let listener!: (cause: string) => void
  const promise = new Promise<string>((resolve) => {
    listener = resolve
  })
  listeners.add(listener)
  return { promise, detach: () => void listeners.delete(listener) }
}

function listenersOf(ended: Promise<string>): Set<(cause: string) => void> {
  const listeners = new Set<(cause: string) => void>()
  waiting.set(ended, listeners)
  void ended.then((cause) => {
    for (const listener of listeners) listener(cause)
  })
  return listeners
}

function asConversation(multiplexer: Multiplexer, send: Send): Pick<Conversation, 'receive' | 'close'> {
  const member = multiplexer.join(send)
  return {
    receive: (line) => readEnvelopes(line).envelopes.forEach(member.receive),
    close: async () => member.leave(),
  }
}
