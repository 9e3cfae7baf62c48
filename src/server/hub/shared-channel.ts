import { INTERNAL_ERROR } from '../../relay/outcome.ts'
import type { Relay } from '../../relay/relay.ts'
import type { Multiplexer } from '../../relay/sharing/multiplexer.ts'
import type { SharedSession } from '../../relay/sharing/shared-session.ts'
import type { ServerChannel } from '../../upstream/channel.ts'
import type { Conversation, Send } from '../../wire/conversation.ts'
import { readEnvelopes } from '../../wire/envelope.ts'

/** Makes a shared server look to a gateway like a process of its own, which ends when the real one does. */
export async function sharedChannel(
  session: SharedSession,
  modernServer: () => Multiplexer<Conversation & { relay: Relay }>,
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
  const stop = (): Promise<void> => {
    release()
    return guest.close()
  }
  return {
    ended,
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

function asConversation(multiplexer: Multiplexer, send: Send): Pick<Conversation, 'receive' | 'close'> {
  const member = multiplexer.join(send)
  return {
    receive: (line) => readEnvelopes(line).envelopes.forEach(member.receive),
    close: async () => member.leave(),
  }
}
