// Gets a fresh clone ready: dependencies and the build, and with --dsh also the DSH that tests run.
// It uses only what Node ships, as nothing is installed yet.
import { execSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { WHEEL, WHEEL_VERSIONS, wheelCommand, wheelFolder } from './dsh-wheels.js'
import { DSH_MAJORS, installedNode, nodeOfMajor, OLDEST } from './nodes.js'

const root = fileURLToPath(new URL('..', import.meta.url))

install(root)
run('node scripts/build.js', root)
if (process.argv.includes('--dsh')) {
  install(join(root, 'test/dsh-host'))
  for (const major of DSH_MAJORS) if (nodeOfMajor(major) !== process.execPath) installNode(major)
}

if (process.argv.includes('--dsh-wheels')) for (const version of WHEEL_VERSIONS) installWheel(version)
if (process.argv.includes('--python')) run('node scripts/setup-python.js', root)
if (process.argv.includes('--oldest')) installNode(OLDEST)
if (process.argv.includes('--conformance')) install(join(root, 'test/conformance/host'))
if (process.argv.includes('--clients')) install(join(root, 'test/clients/host'))
if (process.argv.includes('--real')) {
  install(join(root, 'test/real/host'))
  if (nodeOfMajor(24) !== process.execPath) installNode(24)
}

function install(folder) {
  const stamp = join(folder, 'node_modules/.package-lock.json')
  if (existsSync(stamp) && statSync(stamp).mtimeMs >= statSync(join(folder, 'package-lock.json')).mtimeMs)
    return
  run('npm ci --ignore-scripts --include=dev --loglevel=error', folder)
}

function installNode(version) {
  if (existsSync(installedNode(version))) return
  try {
    run(
      `micromamba create --yes --quiet --prefix ./.tools/node${version} --channel conda-forge nodejs=${version}`,
      root,
    )
  } catch (error) {
    if (process.env.CI) throw error
    console.error(`Node ${version} was not installed, which takes micromamba. What needs it is skipped.`)
  }
}

function installWheel(version) {
  const [folder, command] = [wheelFolder(version), wheelCommand(version)]
  if (existsSync(command)) return
  rmSync(folder, { recursive: true, force: true })
  run(
    `python3 -m pip install --quiet --no-deps --only-binary :all: --target "${folder}" ${WHEEL}==${version}`,
    root,
  )
  const runtime = 'deepseek_harness_runtime/runtime'
  const executable = readdirSync(join(folder, runtime)).find((name) =>
    /^deepseek-.*-(?:x64|arm64)$/.test(name),
  )
  mkdirSync(dirname(command))
  symlinkSync(join('..', runtime, executable), command)
}

function run(command, cwd) {
  execSync(command, { cwd, stdio: ['ignore', process.stderr, process.stderr] })
}
