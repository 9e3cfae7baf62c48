import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import { formatAge, formatBytes, formatCount, type Text, t } from '../../dashboard/language.ts'
import type { BoardState, ServerAction, ServerRow } from '../../dashboard/protocol.ts'
import type { Api } from '../api.ts'
import { Button, useTask } from '../controls.tsx'

const STATES: Record<string, Text | undefined> = {
  asleep: 'Asleep',
  starting: 'Starting',
  running: 'Running',
  remote: 'Remote',
  failed: 'Failed',
  disabled: 'Disabled',
  invalid: 'Wrong entry',
}

const FIGURES: [Text, (server: ServerRow) => string | false][] = [
  ['Tools', ({ tools }) => tools !== null && formatCount(tools)],
  ['Native size', ({ nativeBytes }) => nativeBytes !== null && formatBytes(nativeBytes)],
  ['Listed', ({ catalogAgeMs }) => catalogAgeMs !== null && formatAge(catalogAgeMs)],
  ['Memory', ({ memoryBytes }) => memoryBytes !== null && formatBytes(memoryBytes)],
]

interface Props {
  api: Api
  onBoard(board: BoardState): void
}

export function ServerTable({ board, ...props }: Props & { board: BoardState }): JSX.Element {
  return (
    <div class="card flush">
      <table class="servers" aria-label={t('Servers')}>
        <thead>
          <tr>
            <th scope="col">{t('Server')}</th>
            <th scope="col">{t('State')}</th>
            {FIGURES.map(([label]) => (
              <th key={label} scope="col" class="number">
                {t(label)}
              </th>
            ))}
            <th scope="col">
              <span class="unseen">{t('Actions')}</span>
            </th>
          </tr>
        </thead>
        {board.servers.map((server, at) => (
          <Row key={server.lifecycle ? server.name : at} server={server} {...props} />
        ))}
      </table>
    </div>
  )
}

function Row({ server, api, onBoard }: Props & { server: ServerRow }): JSX.Element {
  const { name, state, lifecycle, action, processes } = server
  const task = useTask<void>()
  const act = (chosen: ServerAction): void =>
    task.run(() => api('act', { action: chosen, server: name }).then(onBoard))
  // A refusal is about the state in which it was made.
  useEffect(() => void (task.error && task.cancel()), [state])
  const error = task.error ?? server.error
  const verb = t(action === 'stop' ? 'Stop' : 'Wake')
  const word = STATES[state]
  return (
    <tbody aria-busy={task.isRunning}>
      <tr>
        <th scope="row">
          {name} {lifecycle !== 'lazy' && <small>{lifecycle}</small>}
        </th>
        <td class="state">
          <span class={`pill dotted ${state}`}>
            {word ? t(word) : state}
            {processes > 1 && ` ×${processes}`}
          </span>
        </td>
        {FIGURES.map(([label, show]) => (
          <td key={label} class="number" data-label={t(label)}>
            {show(server) || '–'}
          </td>
        ))}
        <td class="actions">
          {lifecycle && (
            <div class="row">
              {action ? (
                <Button
                  icon={action === 'stop' ? 'stop' : 'play'}
                  label={`${verb} ${name}`}
                  isOff={task.isRunning}
                  onClick={() => act(action)}
                >
                  {verb}
                </Button>
              ) : (
                <span class="hint">{t(processes > 0 ? 'Run by clients' : 'One per client')}</span>
              )}
              <Button
                kind="quiet"
                icon="refresh"
                label={`${t('Refresh')} ${name}`}
                isOff={task.isRunning}
                onClick={() => act('refresh')}
              />
            </div>
          )}
        </td>
      </tr>
      {error && (
        <tr class="trouble">
          <td colSpan={FIGURES.length + 3}>
            <pre>
              {!task.error && <b>{t('Last error')} </b>}
              {error}
            </pre>
          </td>
        </tr>
      )}
    </tbody>
  )
}
