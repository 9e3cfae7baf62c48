- insert:
    - id: mcp-lazy
      name: lazy-mcp-gateway
    - id: plugin-reload
      name: lazy-mcp-gateway/reload
