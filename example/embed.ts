// A host that embeds the gateway. Its arguments are the command of an MCP server that can add numbers.
import { type CallOptions, openGateway } from 'lazy-mcp-gateway/library'

const [command, ...args] = process.argv.slice(2)
const gateway = await openGateway({ config: { servers: [{ serverName: 'demo', command, args }] } })

const options: CallOptions = { approve: ({ tool }) => tool.annotations?.readOnlyHint === true }

try {
  // A real host offers this tool to its model, and passes on each input that the model writes.
  console.log(gateway.tool.description)
  for (const input of [{ search: 'sum of two numbers' }, { tool: 'demo__get-sum', args: { a: 20, b: 22 } }]) {
    const { content } = await gateway.call(input, options)
    console.log(content.map(({ text }) => text).join('\n'))
  }
} finally {
  await gateway.close()
}
