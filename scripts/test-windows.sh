#!/bin/sh
# Runs test/windows/checks.ts in Node for Windows, under Debian's wine and wine64.
set -eu
node=.tools/node-windows/node.exe
# Two folders deep, as its source is, so that it finds the checkout.
checks=.tools/windows/checks.mjs
WINEPREFIX=$(mktemp -d)
trap 'wineserver --kill || true; rm -rf "$WINEPREFIX"' EXIT
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='

[ -e "$node" ] ||
  micromamba create --yes --quiet --prefix ./.tools/node-windows --platform win-64 --channel conda-forge nodejs=20
wine winecfg -v win10
esbuild test/windows/checks.ts --bundle --platform=node --format=esm --outfile="$checks" --log-level=warning

# Wine gives Node no usable pipe or terminal, only files.
status=0
wine "$node" --test-reporter=spec "$checks" </dev/null >"$checks.log" 2>&1 || status=$?
cat "$checks.log"
exit "$status"
