import type { Variables } from '../../config/types.ts'
import { programOnPath } from '../../support/programs.ts'

/**
 * A host that pkg made into one executable, as it did DSH's wheel, puts itself in place of the command `node`, and of
 * a `node` that begins a shell's script. It cannot run a script. This spells both so that they are left alone.
 */
export function asWritten(command: string, args: string[], env: Variables): [string, string[]] {
  if (!('pkg' in process)) return [command, args]
  const isScript = (arg: string, at: number): boolean =>
    /^[-/]c$/.test(args[at - 1] ?? '') && /^"{0,2}node\b/.test(arg)
  const program = command === 'node' ? programOnPath(command, env.PATH) : command
  if (!program) throw new Error('node is not on PATH')
  return [program, args.map((arg, at) => (isScript(arg, at) ? ` ${arg}` : arg))]
}
