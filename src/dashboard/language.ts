import { CHINESE, CHINESE_PROBLEMS } from './chinese.ts'

export type Language = 'en' | 'zh'

/** The English text is the key, so a text without a translation does not compile. */
export type Text = keyof typeof CHINESE

let language: Language = 'en'

export function setLanguage(tag: string): Language {
  language = /^zh/i.test(tag) ? 'zh' : 'en'
  return language
}

export function t(text: Text, values: Record<string, string | number> = {}): string {
  const template = language === 'zh' ? CHINESE[text] : text
  return template.replace(/\{(\w+)\}/g, (whole, name: string) => String(values[name] ?? whole))
}

/** The schema's messages read on from a field's name. One that we cannot translate stays English. */
export function problemText(field: string, message: string): string {
  const found = language === 'zh' && CHINESE_PROBLEMS.find(([pattern]) => pattern.test(message))
  if (found) return `${field} ${message.replace(...found)}`
  return `${field} ${message}${message.endsWith('?') ? '' : '.'}`
}

export function formatCount(count: number): string {
  return count.toLocaleString('en')
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`
  const [size, unit] = bytes < 2 ** 20 ? [bytes / 1024, 'KiB'] : [bytes / 2 ** 20, 'MiB']
  return `${size < 100 ? size.toFixed(1) : formatCount(Math.round(size))} ${unit}`
}

const AGES = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const

const ageFormats = {
  en: new Intl.RelativeTimeFormat('en', { style: 'short' }),
  zh: new Intl.RelativeTimeFormat('zh'),
}

export function formatAge(ms: number): string {
  const found = AGES.find(([, size]) => ms >= size)
  return found ? ageFormats[language].format(-Math.floor(ms / found[1]), found[0]) : t('just now')
}
