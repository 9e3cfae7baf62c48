import type { JSX } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { t } from '../../dashboard/language.ts'
import type { SavePreview } from '../../dashboard/protocol.ts'
import type { Api } from '../api.ts'
import { Button, Code, Dialog, Notice, useTask } from '../controls.tsx'
import { nameOf } from '../model/entry.ts'
import type { Output } from '../model/output.ts'
import type { Sheet } from '../model/paste.ts'
import { Check } from './fields.tsx'
import { Remarks, SecretVariables } from './notices.tsx'

const LINE_KINDS: Record<string, string | undefined> = { '+': 'added', '-': 'removed', '@': 'hint' }

interface Props {
  api: Api
  sheet: Sheet
  /** Writes the sheet as our config, with no secret in a `taken` variable. */
  write(taken: string[]): Output
  secretsSwitch: JSX.Element
  onClose(): void
}

export function SaveDialog({ api, sheet, write, secretsSwitch, onClose }: Props): JSX.Element {
  const [remove, setRemove] = useState<string[]>([])
  const [shown, show] = useState<SavePreview & { output: Output }>()
  const looking = useTask<void>()
  const saving = useTask<{ backups: string[] }>()
  const look = async (signal: AbortSignal): Promise<void> => {
    const ours = sheet.entries.map(nameOf)
    const stored = await api('variables', {}, signal)
    const output = write(stored.flatMap(({ server, names }) => (ours.includes(server) ? [] : names)))
    if (output.faults[0]) throw new Error(output.faults[0])
    const input = { servers: output.servers, settings: sheet.settings, remove, secrets: output.secrets }
    show({ ...(await api('preview', input, signal)), output })
  }
  // At once, so that the diff of an earlier choice cannot be written.
  useLayoutEffect(() => looking.run(look), [remove, write])
  const save = (id: string): void =>
    saving.run(() =>
      api('save', { id }).catch((error: unknown) => {
        // The file may have changed, so the next try needs a new diff.
        looking.run(look)
        throw error
      }),
    )

  // Once shown, the switch stays, so that it can be turned back on.
  const hasSecrets = useRef(false)
  hasSecrets.current ||= Boolean(shown?.variables.length)
  const error = looking.error ?? saving.error
  const [backup] = saving.result?.backups ?? []
  const isAgreed = shown?.unfit.every((field) => remove.includes(field))
  return (
    <Dialog title={t('Save to the config')} onClose={onClose}>
      {shown && (
        <>
          <Changes {...shown} />
          {!saving.result && <BlankFields {...shown} remove={remove} onRemove={setRemove} />}
          {hasSecrets.current && !saving.result && secretsSwitch}
          <SecretVariables names={shown.variables} />
          <Remarks kind="warning" texts={[...shown.output.notes, ...shown.warnings]} />
        </>
      )}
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
          isOff={
            !shown?.diff ||
            !isAgreed ||
            Boolean(looking.isRunning || looking.error || saving.isRunning || saving.result)
          }
          onClick={() => save(shown?.id ?? '')}
        >
          {t('Write the file')}
        </Button>
      </div>
    </Dialog>
  )
}

function Changes({ file, diff, updated }: SavePreview): JSX.Element {
  if (!diff) return <p>{t('{file} holds these servers already.', { file })}</p>
  return (
    <>
      <p class="hint">
        {t('This is the change to {file}, with secrets hidden.', { file })}{' '}
        {updated.length > 0 && t('It updates: {names}.', { names: updated.join(', ') })}
      </p>
      <Code label={t('Changes')}>
        {diff
          .split('\n')
          .slice(2)
          .map((line, at) => (
            <span key={at} class={`diff ${LINE_KINDS[line.charAt(0)] ?? ''}`}>{`${line}\n`}</span>
          ))}
      </Code>
    </>
  )
}

/** No stored field goes without a tick. */
function BlankFields(
  props: SavePreview & { remove: string[]; onRemove(fields: string[]): void },
): JSX.Element {
  const { spare, unfit, remove, onRemove } = props
  const check = (fields: string[]): JSX.Element => (
    <Check
      key={fields.join()}
      label={`${t('Remove')} ${fields.join(', ')}`}
      isOn={fields.every((field) => remove.includes(field))}
      onToggle={(isOn) =>
        onRemove(isOn ? [...remove, ...fields] : remove.filter((field) => !fields.includes(field)))
      }
    />
  )
  return (
    <>
      {spare.length > 0 && (
        <fieldset class="field">
          <legend class="hint">{t('The form leaves these stored fields blank, so they stay:')}</legend>
          <div class="checks">{[...new Set(spare)].map((field) => check([field]))}</div>
        </fieldset>
      )}
      {unfit.length > 0 && (
        <Notice kind="warning">
          {t('These belong to the stored command or URL. Remove them, or save under another name.')}
          {check(unfit)}
        </Notice>
      )}
    </>
  )
}
