import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { type Language, t } from '../../dashboard/language.ts'
import type { WorkbenchCalls } from '../../dashboard/protocol.ts'
import type { Api } from '../api.ts'
import { Button } from '../controls.tsx'
import { type Entry, isBlank, nameOf, toEntry } from '../model/entry.ts'
import type { Sheet } from '../model/paste.ts'
import { findProblems } from '../model/problems.ts'
import { Form } from './form.tsx'
import { OutputPane } from './output-pane.tsx'
import { PasteDialog } from './paste-dialog.tsx'
import { TestPanel } from './test-panel.tsx'

/** Without `api` there is no Test and no Save. */
export function Builder({ api, language }: { api?: Api; language: Language }): JSX.Element {
  const [sheet, setSheet] = useState<Sheet>(() => ({ entries: [toEntry()], settings: {} }))
  const [chosenId, choose] = useState<number>()
  const [isPasting, setPasting] = useState(false)
  const [setup, setSetup] = useState<ReturnType<WorkbenchCalls['setup']>>()
  useEffect(() => void api?.('setup', {}).then(setSetup, () => 'a refused token shows the lock'), [api])

  const { entries } = sheet
  const at = Math.max(
    0,
    entries.findIndex(({ id }) => id === chosenId),
  )
  const entry = entries[at] as Entry
  const problems = findProblems(entries)
  const wrong = entries.filter((one, index) => !isBlank(one) && problems[index]?.length)

  const add = (added: Sheet, kept = entries): void => {
    setSheet({ entries: [...kept, ...added.entries], settings: { ...sheet.settings, ...added.settings } })
    choose(added.entries[0]?.id)
  }
  const paste = (pasted: Sheet): void => {
    add(
      pasted,
      entries.filter((one) => !isBlank(one)),
    )
    setPasting(false)
  }
  const remove = (): void => {
    const rest = entries.toSpliced(at, 1)
    setSheet(rest.length > 0 ? { ...sheet, entries: rest } : { entries: [toEntry()], settings: {} })
    choose(rest[Math.max(0, at - 1)]?.id)
  }
  const change = (edit: (old: Entry) => Entry): void =>
    setSheet((old) => ({
      ...old,
      entries: old.entries.map((one) => (one.id === entry.id ? edit(one) : one)),
    }))

  return (
    <div class="stack">
      <div class="spread">
        <div class="heading">
          <h2>{t('Build a server entry')}</h2>
          <p class="hint">{t('Fill in the form, or paste a config or a command line.')}</p>
        </div>
        <Button icon="paste" onClick={() => setPasting(true)}>
          {t('Paste a config')}
        </Button>
      </div>
      <div class="columns">
        <div class="stack">
          <section class="card flush" aria-label={t('Servers')}>
            <div class="tabs">
              <ul>
                {entries.map((one) => (
                  <li key={one.id}>
                    <button
                      type="button"
                      class="tab"
                      aria-current={one === entry}
                      onClick={() => choose(one.id)}
                    >
                      {nameOf(one) || t('New server')}
                      {wrong.includes(one) && (
                        <span class="flag" role="img" aria-label={t('has a problem')} />
                      )}
                    </button>
                  </li>
                ))}
              </ul>
              <Button kind="quiet" icon="plus" onClick={() => add({ entries: [toEntry()], settings: {} })}>
                {t('Add server')}
              </Button>
            </div>
            <Form
              key={entry.id}
              entry={entry}
              problems={isBlank(entry) ? [] : (problems[at] ?? [])}
              onChange={change}
              onRemove={remove}
            />
          </section>
          {api && <TestPanel key={entry.id} api={api} entry={entry} isReady={problems[at]?.length === 0} />}
        </div>
        <OutputPane
          sheet={sheet}
          wrong={wrong}
          language={language}
          launcher={setup?.launcher}
          api={setup?.canSave ? api : undefined}
          onChoose={choose}
        />
      </div>
      {isPasting && <PasteDialog onPaste={paste} onClose={() => setPasting(false)} />}
    </div>
  )
}
