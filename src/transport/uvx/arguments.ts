import { type ParseArgsConfig, parseArgs } from 'node:util'

/** The arguments of `uvx`, taken apart. */
export interface ToolRun {
  /** uv's own options, with a `--from` that names the package. */
  options: string[]
  executable: string
  serverArgs: string[]
  /** Whether it names only packages from an index, and does not ask for them afresh at each run. */
  isSteady: boolean
}

type Options = NonNullable<ParseArgsConfig['options']>

const STEADY: Options = {
  ...declare(
    'string',
    `from with,w python,p python-preference index default-index index-url,i extra-index-url index-strategy
    keyring-provider allow-insecure-host resolution prerelease exclude-newer torch-backend link-mode cache-dir color`,
  ),
  ...declare(
    'boolean',
    `quiet,q verbose,v isolated offline native-tls system-certs no-progress no-config no-env-file no-build
    managed-python no-managed-python no-python-downloads compile-bytecode`,
  ),
}

/** These ask for a fresh look, or name files that may be edited between two starts. */
const UNSTEADY: Options = {
  ...declare(
    'string',
    `refresh-package reinstall-package upgrade-package,P with-editable with-requirements constraints,c
    build-constraints,b overrides find-links,f config-file directory project`,
  ),
  ...declare('boolean', 'refresh reinstall upgrade,U'),
}

const KNOWN = { ...STEADY, ...UNSTEADY }

/** The name at the start of a requirement, which is also its executable. A bare URL or path has none. */
const NAME = /^[a-z\d][\w.-]*(?=$|[\s[@=<>~!])/i
const NOT_FROM_AN_INDEX = /[/:]|^\.|\.(?:whl|zip|tar|gz)\b/

/** Undefined if any option is not one of those above: `--no-cache` and `--env-file` are left out on purpose. */
export function parseToolRun(args: string[]): ToolRun | undefined {
  const { tokens } = parseArgs({ args, options: KNOWN, strict: false, tokens: true })
  const target = tokens.find(({ kind }) => kind !== 'option')
  if (target?.kind !== 'positional') return undefined
  const given = tokens.filter((token) => token.kind === 'option').filter(({ index }) => index < target.index)
  if (!given.every(({ name }) => Object.hasOwn(KNOWN, name))) return undefined

  const from = given.some(({ name }) => name === 'from') ? [] : ['--from', target.value]
  const executable = NAME.exec(target.value)?.[0]
  if (!executable || (from.length === 0 && executable !== target.value)) return undefined
  const packages = given.flatMap(({ name, value = '' }) => (name === 'from' || name === 'with' ? value : []))
  return {
    options: [...args.slice(0, target.index), ...from],
    executable,
    serverArgs: args.slice(target.index + 1),
    isSteady:
      given.every(({ name }) => Object.hasOwn(STEADY, name)) &&
      ![target.value, ...packages].some((spec) => NOT_FROM_AN_INDEX.test(spec)),
  }
}

/** Each word of `names` is `long` or `long,short`. */
function declare(type: 'string' | 'boolean', names: string): Options {
  const pairs = names.split(/\s+/).map((name) => name.split(','))
  return Object.fromEntries(pairs.map(([long, short]) => [long, short ? { type, short } : { type }]))
}
