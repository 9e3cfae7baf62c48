import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { t } from '../../dashboard/language.ts'
import { messageOf } from '../../support/errors.ts'
import { Button, Dialog, Notice } from '../controls.tsx'
import { readPaste, type Sheet } from '../model/paste.ts'

export function PasteDialog(props: { onPaste(sheet: Sheet): void; onClose(): void }): JSX.Element {
  const [text, setText] = useState('')
  const [error, setError] = useState<string>()
  const fill = (): void => {
    try {
      props.onPaste(readPaste(text))
    } catch (cause) {
      setError(messageOf(cause))
    }
  }
  return (
    <Dialog title={t('Paste a config')} onClose={props.onClose}>
      <p class="hint">
        {t("Any client's JSON or TOML, cordis.yml rows, a URL, or a command line from a README.")}
      </p>
      <textarea
        class="mono"
        rows={12}
        aria-label={t('Pasted text')}
        placeholder="npx -y @modelcontextprotocol/server-memory"
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {error && <Notice kind="error">{error}</Notice>}
      <div class="row end">
        <Button onClick={props.onClose}>{t('Cancel')}</Button>
        <Button kind="primary" onClick={fill}>
          {t('Fill the form')}
        </Button>
      </div>
    </Dialog>
  )
}
