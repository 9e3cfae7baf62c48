import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { formatBytes, formatCount, t } from '../../dashboard/language.ts'
import type { SearchAnswer } from '../../dashboard/protocol.ts'
import type { Api } from '../api.ts'
import { Icon, Notice, useTask } from '../controls.tsx'

/** It searches on Enter only, since a search starts the servers that have no catalog. */
export function Search({ api }: { api: Api }): JSX.Element {
  const [query, setQuery] = useState('')
  const { result, error, isRunning, run, cancel } = useTask<SearchAnswer>()
  const submit = (event: Event): void => {
    event.preventDefault()
    if (query.trim()) run((signal) => api('search', { query }, signal))
  }
  const type = (text: string): void => {
    setQuery(text)
    if (!text) cancel()
  }
  return (
    <search class="stack">
      <form class="row" onSubmit={submit}>
        <input
          type="search"
          aria-label={t('Search the tools as the model does')}
          placeholder={t('Search the tools as the model does')}
          value={query}
          onInput={(event) => type(event.currentTarget.value)}
        />
        <button type="submit" class="button">
          <Icon name="search" />
          {t(isRunning ? 'Searching…' : 'Search')}
        </button>
      </form>
      {error && <Notice kind="error">{error}</Notice>}
      {result && (
        <div class="card stack">
          <p class="hint" role="status">
            {t('Showing {shown} of {total}. The model would read {bytes}.', {
              shown: result.hits.length,
              total: formatCount(result.total),
              bytes: formatBytes(result.bytes),
            })}
          </p>
          <ul class="hits">
            {result.hits.map(({ name, signature, description }) => (
              <li key={name}>
                <code>
                  <b>{name}</b>
                  {signature}
                </code>
                <p class="hint">{description}</p>
              </li>
            ))}
          </ul>
          {result.notes.length > 0 && <pre class="hint">{result.notes.join('\n')}</pre>}
        </div>
      )}
    </search>
  )
}
