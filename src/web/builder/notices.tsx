import type { JSX } from 'preact'
import { t } from '../../dashboard/language.ts'
import { Notice } from '../controls.tsx'

export const REMARKS_SHOWN = 6

export function Remarks({ kind, texts }: { kind: 'error' | 'warning'; texts: string[] }): JSX.Element | null {
  if (texts.length === 0) return null
  const list = (some: string[]): JSX.Element[] => some.map((text) => <p key={text}>{text}</p>)
  return (
    <Notice kind={kind}>
      {list(texts.slice(0, REMARKS_SHOWN))}
      {texts.length > REMARKS_SHOWN && (
        <details>
          <summary>{t('{count} more', { count: texts.length - REMARKS_SHOWN })}</summary>
          {list(texts.slice(REMARKS_SHOWN))}
        </details>
      )}
    </Notice>
  )
}

export function SecretVariables({ names }: { names: string[] }): JSX.Element | null {
  if (names.length === 0) return null
  return (
    <Notice kind="info">
      {t('These variables stand for your secrets. Set them where the host starts:')}{' '}
      <code>{names.join(', ')}</code>
    </Notice>
  )
}
