/** The words that start this very DSH again, which need not be on PATH. Empty where they are not known. */
export function ownCommand(): string[] {
  // A single executable is DSH whatever its arguments, and cannot run a script.
  if ('pkg' in process) return [process.execPath]
  const [, script = ''] = process.argv
  return /\.[cm]?js$|[/\\]dsh$/.test(script) ? [process.execPath, script] : []
}
