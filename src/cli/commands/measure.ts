import type { Config } from '../../config/types.ts'
import { configProblems } from '../../gateway/registry.ts'
import { measureServers } from '../../measure/measure.ts'
import { commandConfig, packageConfig } from '../../measure/one-server.ts'
import type { Task } from '../../measure/task.ts'
import { UsageError } from '../../support/errors.ts'
import { logToStderr } from '../../support/product.ts'
import { type ConfigOptions, hostFor, loadConfig } from '../setup.ts'
import { exitOnSignals } from '../signals.ts'
import { print, showActivity } from '../terminal.ts'
import { measureReport } from './measure-report.ts'

interface Options extends ConfigOptions, Task {
  npx?: string
  timeout?: number
  json?: boolean
}

export async function measure(words: string[], options: Options): Promise<void> {
  const config = await chooseServers(words, options)
  if (config.servers.length === 0) {
    const advice = 'there is no server to measure. Name one with --npx PACKAGE or -- COMMAND.'
    throw new UsageError([advice, ...configProblems(config)].join('\n'))
  }
  for (const warning of config.warnings) logToStderr(warning)

  exitOnSignals()
  const { requests, searches, context, timeout, json, profile } = options
  const activity = showActivity('Measuring')
  const measurement = await measureServers(config, {
    host: hostFor(options),
    task: { requests, searches, context },
    timeoutMs: timeout && timeout * 1000,
    program: process.argv[1] as string,
    onStep: activity.update,
  }).finally(activity.end)

  print(json ? JSON.stringify(measurement, undefined, 2) : measureReport(measurement, profile !== undefined))
  if (measurement.failed.length > 0) process.exitCode = 1
}

async function chooseServers(words: string[], options: Options): Promise<Config> {
  const { npx, config, profile } = options
  if (npx === undefined && words.length === 0) {
    if (profile === undefined) return loadConfig(options)
    return (await import('../../measure/profile.ts')).wholeProfileConfig(profile)
  }
  if (config !== undefined || profile !== undefined) {
    throw new UsageError('measure takes one of --config, --profile, --npx PACKAGE and -- COMMAND.')
  }
  return npx === undefined ? commandConfig(words) : packageConfig(npx, words)
}
