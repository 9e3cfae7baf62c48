- insert:
    - id: mcp-lazy
      name: lazy-mcp-gateway
