import type { JSX } from 'preact'
import { useCallback, useEffect, useId, useMemo, useState } from 'preact/hooks'
import { type Language, t } from '../../dashboard/language.ts'
import { PRODUCT } from '../../support/product.ts'
import type { Api } from '../api.ts'
import { Button, Code, Notice } from '../controls.tsx'
import { type Entry, isBlank, nameOf } from '../model/entry.ts'
import { type Output, type Target, writeOutput } from '../model/output.ts'
import type { Sheet } from '../model/paste.ts'
import { Check } from './fields.tsx'
import { REMARKS_SHOWN, Remarks, SecretVariables } from './notices.tsx'
import { SaveDialog } from './save-dialog.tsx'
import { describeTarget, TARGETS } from './targets.ts'

/** Past this many servers, the output waits for a pause in the typing. */
const FEW_SERVERS = 10
const PAUSE_MS = 250
const MAX_COLOURED_LINES = 300

interface Props {
  sheet: Sheet
  /** The entries that have a problem. */
  wrong: Entry[]
  language: Language
  launcher?: string[]
  /** For Save. */
  api?: Api
  onChoose(id: number): void
}

export function OutputPane({ sheet, wrong, language, launcher, api, onChoose }: Props): JSX.Element {
  const id = useId()
  const [chosen, setTarget] = useState<Target>()
  // What Save would write, where there is a Save.
  const target = chosen ?? (api ? 'config' : 'row')
  const [hidesSecrets, setHidesSecrets] = useState(true)
  const [copied, setCopied] = useState<string>()
  const [isSaving, setSaving] = useState(false)
  const write = (from: Sheet, as = target, taken?: string[]): Output =>
    writeOutput(
      { ...from, entries: from.entries.filter((entry) => !isBlank(entry)) },
      { target: as, hidesSecrets, taken, launcher: launcher ?? [PRODUCT.name] },
    )
  const settled = useSettled(sheet)
  const output = useMemo(() => write(settled), [settled, target, hidesSecrets, launcher, language])
  const writeConfig = useCallback((taken: string[]) => write(sheet, 'config', taken), [sheet, hidesSecrets])
  const lines = useMemo(() => colour(output.text), [output.text])
  const { file, place } = describeTarget(target)
  const isEmpty = sheet.entries.every(isBlank)
  const isUnfit = isEmpty || wrong.length > 0
  const isOff = isUnfit || output.faults.length > 0

  const copy = (): void => {
    const { text } = write(sheet)
    void navigator.clipboard.writeText(text).then(() => setCopied(text))
  }
  const secretsSwitch = (
    <Check
      label={t('Write secrets as environment variables')}
      isOn={hidesSecrets}
      onToggle={setHidesSecrets}
    />
  )
  return (
    <section class="card stack output" aria-label={t('Your entry')}>
      <div class="field">
        <div class="caption">
          <label for={id}>{t('Format')}</label>
        </div>
        <select id={id} value={target} onChange={(event) => setTarget(event.currentTarget.value as Target)}>
          {TARGETS.map((one) => (
            <option key={one} value={one}>
              {describeTarget(one).title}
            </option>
          ))}
        </select>
        <p class="hint">{place}</p>
      </div>
      <div class="row wrap">
        <Button kind="primary" icon={copied === output.text ? 'check' : 'copy'} isOff={isOff} onClick={copy}>
          {t(copied === output.text ? 'Copied' : 'Copy')}
        </Button>
        <Button icon="download" isOff={isOff} onClick={() => download(file, write(sheet).text)}>
          {t('Download')}
        </Button>
        {api && (
          <Button isOff={isUnfit} onClick={() => setSaving(true)}>
            {t('Save to the config')}…
          </Button>
        )}
      </div>
      {isEmpty ? (
        <p class="code empty">{t('The entry appears here as you type.')}</p>
      ) : (
        <Code label={t('Output')}>{lines}</Code>
      )}
      {wrong.length > 0 && (
        <Notice kind="warning">
          {t('Correct the marked fields first:')}{' '}
          {wrong.slice(0, REMARKS_SHOWN).map((entry) => (
            <button key={entry.id} type="button" class="link" onClick={() => onChoose(entry.id)}>
              {nameOf(entry) || t('New server')}
            </button>
          ))}
        </Notice>
      )}
      <Remarks kind="error" texts={isUnfit ? [] : output.faults} />
      {secretsSwitch}
      <SecretVariables names={Object.keys(output.secrets)} />
      <Remarks kind="warning" texts={output.notes} />
      {target.startsWith('native') && (
        <Notice kind="info">
          {t(
            'The native client cannot let a server sleep, or filter its tools. It starts every server at boot, the first request waits for them, and every tool is in every request. A wrong entry stops DSH from booting.',
          )}
        </Notice>
      )}
      {api && isSaving && (
        <SaveDialog
          api={api}
          sheet={sheet}
          write={writeConfig}
          secretsSwitch={secretsSwitch}
          onClose={() => setSaving(false)}
        />
      )}
    </section>
  )
}

function useSettled(sheet: Sheet): Sheet {
  const [settled, setSettled] = useState(sheet)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(sheet), sheet.entries.length > FEW_SERVERS ? PAUSE_MS : 0)
    return () => clearTimeout(timer)
  }, [sheet])
  return sheet.entries.length > FEW_SERVERS ? settled : sheet
}

/** Tints each line's key. */
function colour(text: string): JSX.Element | string {
  const lines = text.split(/^/m)
  if (lines.length > MAX_COLOURED_LINES) return text
  const tinted = lines.map((line, at) => {
    const [start = '', lead, key] = /^([ -]*)("?[\w-]+"?(?=:\s| = )|\[.*\]$)/m.exec(line) ?? []
    return (
      <span key={at}>
        {lead}
        <span class="key">{key}</span>
        {line.slice(start.length)}
      </span>
    )
  })
  return <code>{tinted}</code>
}

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
