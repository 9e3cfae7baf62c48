import stringWidth from 'string-width'

/** Lays rows out in columns. The first row is the heading, and columns of numbers are aligned right. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const columns = (rows[0] ?? []).map((_, at) => {
    const cells = rows.map((row) => row[at] ?? '')
    return {
      width: Math.max(...cells.map((cell) => stringWidth(cell))),
      isNumeric: cells.slice(1).every((cell) => /^(?:-?[\d,.]+ ?\S{0,3}|-|)$/.test(cell)),
    }
  })
  const formatRow = (row: readonly string[]): string =>
    columns
      .map(({ width, isNumeric }, at) => {
        const cell = row[at] ?? ''
        const padding = ' '.repeat(width - stringWidth(cell))
        return isNumeric ? padding + cell : cell + padding
      })
      .join('  ')
      .trimEnd()
  return rows.map(formatRow).join('\n')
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
