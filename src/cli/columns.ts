export type Rows = readonly (readonly string[])[]

/** Lays rows out in columns. The first row is the heading, and columns of numbers are aligned right. */
export function layOutColumns(rows: Rows, widthOf: (cell: string) => number): string {
  const columns = (rows[0] ?? []).map((_, at) => {
    const cells = rows.map((row) => row[at] ?? '')
    return {
      width: Math.max(...cells.map((cell) => widthOf(cell))),
      isNumeric: cells.slice(1).every((cell) => /^(?:-?[\d,.]+ ?\S{0,3}|-|)$/.test(cell)),
    }
  })
  const formatRow = (row: readonly string[]): string =>
    columns
      .map(({ width, isNumeric }, at) => {
        const cell = row[at] ?? ''
        const padding = ' '.repeat(width - widthOf(cell))
        return isNumeric ? padding + cell : cell + padding
      })
      .join('  ')
      .trimEnd()
  return rows.map(formatRow).join('\n')
}
