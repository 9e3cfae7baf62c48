import manifest from '../../package.json' with { type: 'json' }

export const PRODUCT = { name: 'lazy-mcp', version: manifest.version }

export type Log = (message: string) => void

export const logToStderr: Log = (message) => {
  process.stderr.write(`${PRODUCT.name}: ${message}\n`)
}
