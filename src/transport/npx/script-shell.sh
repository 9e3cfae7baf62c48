#!/bin/sh
# npm's script shell for one run of npx. It writes down what npx has chosen, in place of running it.
unset npm_config_script_shell
# A package's install scripts come through here too, and run as usual.
[ "$npm_lifecycle_event" = npx ] || exec /bin/sh "$@"
lazy_mcp_line=$2
eval "set -- $lazy_mcp_line"
lazy_mcp_program=$(command -v "$1") || { echo "$1: command not found" >&2; exit 127; }
printf '%s\n' "$lazy_mcp_program" "$PATH" "$PWD" >"$LAZY_MCP_NPX_CHOICE.part" 2>/dev/null &&
  command -p mv "$LAZY_MCP_NPX_CHOICE.part" "$LAZY_MCP_NPX_CHOICE" && exit
# With no room for the note, the server runs under npm, as it would without us.
exec /bin/sh -c "$lazy_mcp_line"
