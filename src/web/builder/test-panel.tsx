import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { holdsExpression } from '../../dashboard/form/expressions.ts'
import { formatBytes, formatCount, t } from '../../dashboard/language.ts'
import type { TestReport, TriedTool } from '../../dashboard/protocol.ts'
import type { JsonObject } from '../../support/json.ts'
import type { Api } from '../api.ts'
import { Button, Code, Figure, Notice, type Task, useTask } from '../controls.tsx'
import { type Entry, toServer } from '../model/entry.ts'

const TOOLS_SHOWN = 50

export function TestPanel({
  api,
  entry,
  isReady,
}: {
  api: Api
  entry: Entry
  isReady: boolean
}): JSX.Element {
  const test = useTask<TestReport>()
  const [tested, setTested] = useState(entry)
  const start = (): void => {
    setTested(entry)
    test.run(async (signal) => {
      const server = toServer(entry)
      if (holdsExpression(server))
        throw new Error(t('Only DSH can evaluate a !!js value. Replace it to test this entry.'))
      return api('test', { server }, signal)
    })
  }
  const found = test.result?.found
  return (
    <section class="card stack" aria-label={t('Try it')}>
      <div class="spread tight">
        <div class="heading">
          <h3>{t('Try it')}</h3>
          <p class="hint" role="status">
            {t(test.isRunning ? 'Starting the server…' : 'Starts the server, lists its tools, and stops it.')}
          </p>
        </div>
        <Button
          icon={test.isRunning ? 'stop' : 'play'}
          isOff={!isReady && !test.isRunning}
          onClick={test.isRunning ? test.cancel : start}
        >
          {t(test.isRunning ? 'Cancel' : 'Test')}
        </Button>
      </div>
      {test.result && tested !== entry && (
        <Notice kind="info">{t('The entry has changed since this test.')}</Notice>
      )}
      {found && (
        <dl class="figures">
          <Figure label={t('Start time')} value={`${formatCount(found.startMs)} ms`} />
          <Figure label={t('Tools')} value={formatCount(found.tools.length)} />
          <Figure label={t('Native size')} value={formatBytes(found.bytes)} />
          <Figure
            label={t('Memory')}
            value={found.memoryBytes === null ? '–' : formatBytes(found.memoryBytes)}
          />
        </dl>
      )}
      <Trouble task={test} />
      {found && <Tools api={api} server={toServer(tested)} tools={found.tools} />}
    </section>
  )
}

function Trouble({ task: { result, error } }: { task: Task<TestReport> }): JSX.Element {
  return (
    <>
      {(error ?? result?.error) && <Notice kind="error">{error ?? result?.error}</Notice>}
      {result?.stderr && (
        <div class="field">
          <div class="caption">
            <span>stderr</span>
          </div>
          <Code label="stderr">{result.stderr}</Code>
        </div>
      )}
    </>
  )
}

function Tools({ api, server, tools }: { api: Api; server: JsonObject; tools: TriedTool[] }): JSX.Element {
  const [filter, setFilter] = useState('')
  const [chosen, choose] = useState<TriedTool>()
  const wanted = filter.trim().toLowerCase()
  const matching = tools.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(wanted),
  )
  return (
    <>
      <input
        type="search"
        aria-label={t('Filter the tools')}
        placeholder={t('Filter the tools')}
        value={filter}
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <ul class="tools" aria-label={t('Tools')}>
        {matching.slice(0, TOOLS_SHOWN).map((tool) => (
          <li key={tool.name}>
            <button type="button" aria-current={tool === chosen} onClick={() => choose(tool)}>
              <code>{tool.name}</code> <span class="hint">{tool.description}</span>
            </button>
          </li>
        ))}
        {matching.length > TOOLS_SHOWN && (
          <li class="hint">{t('{count} more', { count: formatCount(matching.length - TOOLS_SHOWN) })}</li>
        )}
      </ul>
      {chosen ? (
        <Call key={chosen.name} api={api} server={server} tool={chosen} />
      ) : (
        <p class="hint">{t('Choose a tool to call it.')}</p>
      )}
    </>
  )
}

function Call({ api, server, tool }: { api: Api; server: JsonObject; tool: TriedTool }): JSX.Element {
  const [args, setArgs] = useState(tool.example)
  const call = useTask<TestReport>()
  const answer = call.result?.answer
  const send = (): void =>
    call.run((signal) => api('test', { server, call: { tool: tool.name, args } }, signal))
  return (
    <>
      <code>
        <b>{tool.name}</b>
        {tool.signature}
      </code>
      <div class="row">
        <textarea
          class="mono line"
          rows={1}
          aria-label={t('Arguments as JSON')}
          spellcheck={false}
          value={args}
          onInput={(event) => setArgs(event.currentTarget.value)}
        />
        <Button kind="primary" onClick={call.isRunning ? call.cancel : send}>
          {t(call.isRunning ? 'Cancel' : 'Call')}
        </Button>
      </div>
      {answer && (
        <>
          <p role="status">
            <span class={`pill ${answer.isError ? 'failed' : 'running'}`}>
              {t(answer.isError ? 'Failed' : 'Answered')} · {formatCount(answer.ms)} ms
            </span>
          </p>
          <Code label={t('Answer')}>{answer.text}</Code>
        </>
      )}
      {(!answer || answer.isError) && <Trouble task={call} />}
    </>
  )
}
