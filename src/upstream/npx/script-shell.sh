#!/bin/sh
# npm's script shell for one run of npx. It writes down what npx has chosen, in place of running it.
unset npm_config_script_shell
# A package's install scripts come through here too, and run as usual.
[ "$npm_lifecycle_event" = npx ] || exec /bin/sh "$@"
eval "set -- $2"
program=$(command -v "$1") || { echo "$1: command not found" >&2; exit 127; }
printf '%s\n' "$program" "$PATH" "$PWD" >"$LAZY_MCP_NPX_CHOICE"
