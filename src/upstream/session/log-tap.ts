import { isObject } from '../../support/json.ts'
import type { Notification } from '../../wire/mcp.ts'
import { parseMessages } from '../../wire/messages.ts'
import type { ServerChannel } from '../channel.ts'

const METHOD = 'notifications/message'
/** PHP escapes every slash. */
const SPELLINGS = [METHOD, METHOD.replace('/', '\\/')].map((text) => Buffer.from(text))

/** Hands over a server's log messages, which the stdio link keeps from the SDK. */
export function tapLogs(channel: ServerChannel, onLog: (notification: Notification) => void): ServerChannel {
  const read = channel.read.bind(channel)
  channel.read = (deliver) =>
    read((line) => {
      const messages = SPELLINGS.some((text) => line.includes(text)) ? parseMessages(line.toString()) : []
      for (const { method, params } of messages)
        if (method === METHOD && isObject(params)) onLog({ method, params })
      deliver(line)
    })
  return channel
}
