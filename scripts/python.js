import { fileURLToPath } from 'node:url'

const inTools = (path) => fileURLToPath(new URL(`../.tools/python/${path}`, import.meta.url))

/** Where scripts/setup-python.js puts things: an environment that holds uv, and the servers' wheels. */
export const PYTHON_TOOLS = inTools('')
export const UV_BIN = inTools('venv/bin')
export const WHEELS = inTools('wheels')
