import stringWidth from 'string-width'
import { layOutColumns, type Rows } from './columns.ts'

export function formatTable(rows: Rows): string {
  return layOutColumns(rows, stringWidth)
}

const EIGHTHS = ' ▏▎▍▌▋▊▉'
const MIN_BAR_WIDTH = 4

/** A table whose rows may end in a bar. The longest bar fills what the cells leave of `width`. */
export function formatBarTable(
  rows: readonly (readonly [cells: readonly string[], bar?: number])[],
  width: number,
): string {
  const lines = formatTable(rows.map(([cells]) => cells)).split('\n')
  const barStart = Math.max(...lines.map((line) => stringWidth(line))) + 2
  const scale = Math.max(MIN_BAR_WIDTH, width - barStart) / Math.max(...rows.map(([, bar = 0]) => bar))
  return lines
    .map((line, at) => {
      const value = rows[at]?.[1]
      if (!value) return line
      const eighths = Math.max(1, Math.round(value * scale * 8))
      const bar = '█'.repeat(Math.floor(eighths / 8)) + EIGHTHS.charAt(eighths % 8)
      return `${line}${' '.repeat(barStart - stringWidth(line))}${bar}`.trimEnd()
    })
    .join('\n')
}
