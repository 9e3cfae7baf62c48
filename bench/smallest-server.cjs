// The least that a Node stdio server can do: the floor for any wrapper written in Node.
process.stdin.on('data', (chunk) => {
  for (const line of String(chunk).split('\n')) {
    const { id } = JSON.parse(line || '{}')
    if (id !== undefined) process.stdout.write(`{"jsonrpc":"2.0","id":${id},"result":{"tools":[]}}\n`)
  }
})
