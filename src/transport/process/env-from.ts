import type { StdioLaunch, Variables } from '../../config/types.ts'
import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin, timerMs } from '../../support/time.ts'
import { Child } from './child.ts'
import { Tail } from './tail.ts'

const MAX_VALUE_BYTES = 64 * 1024

interface Outcome {
  name: string
  value: string
  fault?: string
  stderr: Tail
}

/** Runs the `envFrom` commands side by side. An error shows their stderr, never their stdout. */
export async function resolveEnvFrom(
  launch: StdioLaunch,
  env: Variables,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<Variables> {
  const outcomes = await Promise.all(
    Object.keys(launch.envFrom).map((name) => run(name, launch, env, signal)),
  )
  for (const { name, value } of outcomes) secrets.addFetched(name, value)
  const failed = outcomes.find(({ fault }) => fault)
  if (failed) {
    const stderr = failed.stderr.show(secrets)
    throw new Error(
      `envFrom.${failed.name}: its command ${failed.fault}.${stderr && `\nIts stderr:\n${stderr}`}`,
    )
  }
  return Object.fromEntries(outcomes.map(({ name, value }) => [name, value]))
}

/** Replaces `{{NAME}}` for the declared names only. */
export function fillPlaceholders(args: string[], values: Variables): string[] {
  const fill = (whole: string, name: string): string =>
    Object.hasOwn(values, name) ? `${values[name]}` : whole
  return args.map((arg) => arg.replace(/\{\{([^{}]+)\}\}/g, fill))
}

async function run(name: string, launch: StdioLaunch, env: Variables, signal: AbortSignal): Promise<Outcome> {
  const child = await Child.spawn({ command: launch.envFrom[name] as string, args: [], env, shell: true })
  const stderr = new Tail()
  const stdout: Buffer[] = []
  let size = 0
  child.process.stdin.end()
  child.process.stderr.on('data', (chunk: Buffer) => stderr.add(chunk))
  child.process.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length
    if (size > MAX_VALUE_BYTES) void child.end(0)
    else stdout.push(chunk)
  })
  const finished = await finishesWithin(child.exited, timerMs(launch.envFromTimeoutMs), signal).catch(
    () => false,
  )
  await (finished && size <= MAX_VALUE_BYTES ? child.release() : child.end(0))

  const value = Buffer.concat(stdout).toString().trim()
  const outcome = (fault?: string): Outcome => ({ name, value, fault, stderr })
  if (size > MAX_VALUE_BYTES) return { ...outcome('printed more than 64 KiB'), value: '' }
  if (!finished) return outcome(`timed out after ${launch.envFromTimeoutMs} ms. Raise envFromTimeoutMs`)
  if (child.process.exitCode !== 0) return outcome(await child.exited)
  if (value.includes('\0')) return outcome('printed a NUL character')
  if (value || launch.allowEmpty.includes(name)) return outcome()
  return outcome('printed an empty value. If that is right, list the name in allowEmpty')
}
