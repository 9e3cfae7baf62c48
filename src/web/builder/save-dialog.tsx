import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import type { SavePreview } from '../../server/ui/protocol.ts'
import type { Api } from '../api.ts'
import { Button, Code, Dialog, Notice, useTask } from '../controls.tsx'
import { t } from '../language.ts'
import { nameOf } from '../model/entry.ts'
import type { Output } from '../model/output.ts'
import type { Sheet } from '../model/paste.ts'

const LINE_KINDS: Record<string, string | undefined> = { '+': 'added', '-': 'removed', '@': 'hint' }

interface Props {
  api: Api
  sheet: Sheet
  /** Writes the sheet as our config, with no secret in a `taken` variable. */
  write(taken: string[]): Output
  onClose(): void
}

export function SaveDialog({ api, sheet, write, onClose }: Props): JSX.Element {
  const preview = useTask<SavePreview & { output: Output }>()
  const saving = useTask<{ backups: string[] }>()
  const look = async (signal: AbortSignal): Promise<SavePreview & { output: Output }> => {
    const ours = sheet.entries.map(nameOf)
    const stored = await api('variables', {}, signal)
    const output = write(stored.flatMap(({ server, names }) => (ours.includes(server) ? [] : names)))
    if (output.faults[0]) throw new Error(output.faults[0])
    return {
      ...(await api('preview', { servers: output.servers, settings: sheet.settings }, signal)),
      output,
    }
  }
  useEffect(() => preview.run(look), [])
  const {
    id = '',
    file = '',
    diff,
    replaced = [],
    removed = [],
    warnings = [],
    output,
  } = preview.result ?? {}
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
          {removed.length > 0 && (
            <Notice kind="warning">{t('This removes: {fields}.', { fields: removed.join(', ') })}</Notice>
          )}
        </>
      )}
      {output && output.variables.length > 0 && (
        <Notice kind="info">
          {t('These variables stand for your secrets. Set them where the host starts:')}{' '}
          <code>{output.variables.join(', ')}</code>
        </Notice>
      )}
      {[...(output?.notes ?? []), ...warnings].map((warning) => (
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
