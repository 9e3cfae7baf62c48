import { formatTable } from '../src/cli/table.ts'
import { Workspace } from '../test/support/workspace.ts'

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

export async function timed(work: () => unknown) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Runs the contenders in turn, round after round, so that a busy machine slows them alike. Gives medians. */
export async function race<Name extends string, Sample extends Record<string, number>>(
  rounds: number,
  contenders: Record<Name, () => Promise<Sample>>,
): Promise<Record<Name, Sample>> {
  const names = Object.keys(contenders) as Name[]
  const samples = new Map(names.map((name) => [name, [] as Sample[]]))
  for (let round = 0; round < rounds; round++) {
    for (const name of round % 2 ? names.toReversed() : names)
      samples.get(name)!.push(await contenders[name]())
  }
  const medians = (all: Sample[]) =>
    Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((one) => one[key]))]))
  return Object.fromEntries([...samples].map(([name, all]) => [name, medians(all)])) as Record<Name, Sample>
}

/** What was measured, our figure, the baseline's, and the target if there is one. */
export type Row = [what: string, ours: number, baseline: number, target?: string]

export function report(baselineName: string, rows: Row[]) {
  const show = (value: number) =>
    Math.abs(value) >= 100 ? Math.round(value).toLocaleString('en') : String(Number(value.toPrecision(3)))
  const cells = rows.map(([what, ours, baseline, target = '']) => [
    what,
    show(ours),
    show(baseline),
    `${(ours / baseline).toFixed(2)}x`,
    target,
  ])
  console.log(`${formatTable([['', 'lazy-mcp', baselineName, 'ratio', 'target'], ...cells])}\n`)
}

export async function inWorkspace(work: (w: Workspace) => Promise<void>) {
  const workspace = new Workspace()
  await work(workspace).finally(() => workspace.dispose())
}
