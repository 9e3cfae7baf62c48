# The servers that `npm start` runs. Paths are from the root of the checkout.
idleTimeout: 0.03 # minutes; the default is 10
servers:
  - serverName: everything
    command: node
    args: [node_modules/@modelcontextprotocol/server-everything/dist/index.js]
  - serverName: filesystem
    command: node
    args: [node_modules/@modelcontextprotocol/server-filesystem/dist/index.js, example]
  - serverName: memory
    command: node
    args: [node_modules/@modelcontextprotocol/server-memory/dist/index.js]
