/** Foreign text made safe for one line of at most `limit` characters. */
export function oneLine(text: string, limit = Number.POSITIVE_INFINITY): string {
  const clean = text
    .slice(0, limit * 8)
    // Zero-width and direction marks, and the tag characters that can hide text.
    .replace(/\p{Cf}/gu, '')
    // Control characters, line and paragraph separators, and lone surrogates.
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ')
    .trim()
  if (clean.length <= limit) return clean
  const cut = clean.slice(0, limit - 1).replace(/\p{Cs}$/u, '')
  const lastSpace = cut.lastIndexOf(' ')
  return `${lastSpace > limit * 0.75 ? cut.slice(0, lastSpace) : cut}…`
}

/** Foreign text as a short quoted string, for a message. */
export function quote(text: string): string {
  return JSON.stringify(oneLine(text, 100))
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
] as const

export function formatDuration(ms: number): string {
  const unit = UNITS.find(([, size]) => ms >= 2 * size)
  if (unit) return `${Math.round(ms / unit[1])} ${unit[0]}`
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(ms < 10_000 ? 1 : 0))} s`
}

/** One word of a command that a person will paste. */
export function forShell(word: string): string {
  if (/^[\w./:@-]+$/.test(word)) return word
  return process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`
}
