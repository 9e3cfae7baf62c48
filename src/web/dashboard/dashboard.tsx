import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { formatBytes, formatCount, t } from '../../dashboard/language.ts'
import type { BoardState, Owner } from '../../dashboard/protocol.ts'
import { sum } from '../../measure/cost.ts'
import { messageOf } from '../../support/errors.ts'
import type { Api } from '../api.ts'
import { Figure, Notice } from '../controls.tsx'
import { Chart } from './chart.tsx'
import { Search } from './search.tsx'
import { ServerTable } from './server-table.tsx'

const POLL_MS = 1000

export function Dashboard({ api, title }: { api: Api; title?: string }): JSX.Element {
  const [board, setBoard] = useState<BoardState>()
  const [error, setError] = useState<string>()

  useEffect(() => {
    const left = new AbortController()
    const poll = async (): Promise<void> => {
      if (left.signal.aborted) return
      try {
        if (!document.hidden) setBoard(await api('state', {}, left.signal))
        setError(undefined)
      } catch (cause) {
        setError(messageOf(cause))
      }
      setTimeout(poll, POLL_MS)
    }
    void poll()
    return () => left.abort()
  }, [api])

  return (
    <div class="dashboard stack">
      <div class="heading">
        <h2>{title ?? t('Dashboard')}</h2>
        <p class="hint">{board ? whose(board.owner) : !error && t('Loading…')}</p>
      </div>
      {error && <Notice kind="error">{error}</Notice>}
      {board?.warnings.map((warning) => (
        <Notice key={warning} kind="warning">
          {warning}
        </Notice>
      ))}
      {board?.servers.length === 0 && <p class="card empty">{t('No servers are configured yet.')}</p>}
      {board && board.servers.length > 0 && (
        <>
          <div class="overview">
            <Totals board={board} />
            <Chart board={board} />
          </div>
          <Search api={api} />
          <ServerTable api={api} board={board} onBoard={setBoard} />
        </>
      )}
    </div>
  )
}

function Totals({ board: { servers } }: { board: BoardState }): JSX.Element {
  const running = servers.filter(({ state }) => state === 'running').length
  const memory = sum(servers.map(({ memoryBytes }) => memoryBytes ?? 0))
  return (
    <dl class="card totals">
      <Figure label={t('Servers')} value={formatCount(servers.length)} />
      <Figure label={t('Running')} value={formatCount(running)} />
      <Figure label={t('Tools')} value={formatCount(sum(servers.map(({ tools }) => tools ?? 0)))} />
      <Figure label={t('Memory')} value={running > 0 && memory === 0 ? '–' : formatBytes(memory)} />
    </dl>
  )
}

function whose({ kind, source, pid, sessions = 0 }: Owner): string {
  if (kind === 'dsh')
    return t('The servers of row {source}, as they run in this DSH (process {pid}).', { source, pid })
  if (kind === 'hub') {
    return t(
      'The servers of {source}, as they run for all clients of this hub (process {pid}, sessions: {sessions}).',
      { source, pid, sessions },
    )
  }
  return t(
    'The servers of {source}, as they run in this lazy-mcp ui (process {pid}). Your clients run copies of their own.',
    { source, pid },
  )
}
