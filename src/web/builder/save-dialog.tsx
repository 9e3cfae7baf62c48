import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import type { SavePreview } from '../../server/ui/protocol.ts'
import type { JsonObject } from '../../support/json.ts'
import type { Api } from '../api.ts'
import { Button, Code, Dialog, Notice, useTask } from '../controls.tsx'
import { t } from '../language.ts'

const LINE_KINDS: Record<string, string | undefined> = { '+': 'added', '-': 'removed', '@': 'hint' }

interface Props {
  api: Api
  servers: JsonObject[]
  settings: JsonObject
  onClose(): void
}

export function SaveDialog({ api, servers, settings, onClose }: Props): JSX.Element {
  const preview = useTask<SavePreview>()
  const saving = useTask<{ backups: string[] }>()
  useEffect(() => preview.run((signal) => api('preview', { servers, settings }, signal)), [])
  const { id = '', file = '', diff, replaced = [], warnings = [] } = preview.result ?? {}
  const error = preview.error ?? saving.error
  const [backup] = saving.result?.backups ?? []
  return (
    <Dialog title={t('Save to the config')} onClose={onClose}>
      {diff === '' && <p>{t('{file} holds these servers already.', { file })}</p>}
      {diff && (
        <>
          <p class="hint">{t('This is the change to {file}, with secrets hidden.', { file })}</p>
          <Code label={t('Changes')}>
            {diff
              .split('\n')
              .slice(2)
              .map((line, at) => (
                <span key={at} class={`diff ${LINE_KINDS[line.charAt(0)] ?? ''}`}>{`${line}\n`}</span>
              ))}
          </Code>
          {replaced.length > 0 && (
            <Notice kind="warning">{t('This replaces: {names}.', { names: replaced.join(', ') })}</Notice>
          )}
        </>
      )}
      {warnings.map((warning) => (
        <Notice key={warning} kind="warning">
          {warning}
        </Notice>
      ))}
      {error && <Notice kind="error">{error}</Notice>}
      {saving.result && (
        <Notice kind="good">
          {t('Saved.')} {backup && t('The old file is kept as {file}.', { file: backup })}
        </Notice>
      )}
      <div class="row end">
        <Button onClick={onClose}>{t(saving.result ? 'Close' : 'Cancel')}</Button>
        <Button
          kind="primary"
          isOff={!diff || saving.isRunning || Boolean(saving.result ?? error)}
          onClick={() => saving.run(() => api('save', { id }))}
        >
          {t('Write the file')}
        </Button>
      </div>
    </Dialog>
  )
}
