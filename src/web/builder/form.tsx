import type { ComponentChildren, JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { joinParts } from '../../config/references.ts'
import { isExpression } from '../../config/syntax.ts'
import type { Problem } from '../../config/types.ts'
import { referencesIn } from '../../dashboard/form/references.ts'
import { problemText, type Text, t } from '../../dashboard/language.ts'
import { isObject } from '../../support/json.ts'
import { Button, Notice } from '../controls.tsx'
import { type Entry, otherFields, toServer } from '../model/entry.ts'
import { Binding, choicesOf } from './binding.tsx'
import { Check, Field, Message } from './fields.tsx'

const TRANSPORTS: Record<string, Text | undefined> = {
  stdio: 'A command (stdio)',
  'streamable-http': 'A URL (Streamable HTTP)',
  sse: 'A URL (the older SSE)',
}

const LIFECYCLES: Record<string, Text | undefined> = {
  lazy: 'Starts at first use, and stops when idle.',
  'lazy-keep-alive': 'Starts at first use, and stays.',
  eager: 'Starts with the host, and stays.',
  'keep-alive': 'Starts with the host, and stays.',
}

interface Props {
  entry: Entry
  problems: Problem[]
  onChange(edit: (old: Entry) => Entry): void
  onRemove(): void
}

export function Form({ entry, problems, onChange, onRemove }: Props): JSX.Element {
  const form = new Binding(entry, problems, onChange)
  const lifecycle = String(form.get('lifecycle') ?? 'lazy')
  const lifecycleHint = LIFECYCLES[lifecycle]
  const reconnect = form.get('reconnect') ?? {}
  const [unread] = entry.readsVariables ? [] : referencesIn(toServer({ ...entry, readsVariables: true }))
  const others = Object.entries(otherFields(entry))
  return (
    <div class="form">
      <div class="group">
        <div class="two">
          {form.text('Name', 'serverName', 'files')}
          <Field label={t('Transport')} name="transport" error={form.errorAt(['transport'])}>
            {(control) => (
              <Choice
                {...control}
                name="transport"
                value={entry.transport}
                labels={TRANSPORTS}
                onChoose={(transport) => onChange((old) => ({ ...old, transport }))}
              />
            )}
          </Field>
        </div>
        {entry.transport === 'stdio' ? (
          <>
            <div class="two">
              {form.text(
                'Command',
                'command',
                'npx',
                /\s/.test(String(form.get('command') ?? '').trim())
                  ? 'No shell splits this. Give only the program here, and the rest as arguments.'
                  : undefined,
              )}
              {form.text('Working directory', 'cwd')}
            </div>
            {form.list('Arguments', 'args', 'Add argument')}
            {form.pairs('Environment', 'env', 'Add variable', 'API_KEY')}
          </>
        ) : (
          <>
            {form.text('URL', 'url', 'https://example.com/mcp')}
            {form.pairs('Headers', 'headers', 'Add header', 'Authorization')}
          </>
        )}
        <Check
          label={t('Read ${NAME} as an environment variable')}
          isOn={entry.readsVariables}
          onToggle={(readsVariables) => onChange((old) => ({ ...old, readsVariables }))}
        />
        {unread && (
          <Notice kind="info">
            {t('{text} is plain text until you tick this.', { text: joinParts([unread]) })}
          </Notice>
        )}
      </div>

      <Section form={form} title="Sleep and wake" names={['lifecycle', 'idleTimeout']}>
        <div class="two">
          <Field
            label={t('Lifecycle')}
            name="lifecycle"
            hint={lifecycleHint && t(lifecycleHint)}
            error={form.errorAt(['lifecycle'])}
          >
            {(control) => (
              <Choice
                {...control}
                name="lifecycle"
                value={lifecycle}
                onChoose={(chosen) => form.set('lifecycle', chosen === 'lazy' ? undefined : chosen)}
              />
            )}
          </Field>
          {form.number('Idle minutes', 'idleTimeout', 'Empty follows the lifecycle. 0 is never.')}
        </div>
      </Section>

      <Section form={form} title="Tool filters" names={['includeTools', 'excludeTools']}>
        <p class="hint">{t('* is the only wildcard, and exclude wins.')}</p>
        <div class="two">
          {form.list('Include', 'includeTools', 'Include a pattern', 'read_*')}
          {form.list('Exclude', 'excludeTools', 'Exclude a pattern', 'delete_*')}
        </div>
      </Section>

      <Section
        form={form}
        title="Timeouts and failures"
        names={['toolCallTimeoutMs', 'failOnStartupError', 'reconnect']}
      >
        {form.number('Call timeout', 'toolCallTimeoutMs', 'Milliseconds. 0 is unlimited.')}
        {form.flag('Stop the host from starting if this server cannot', 'failOnStartupError')}
        {isObject(reconnect) && !isExpression(reconnect) ? (
          <>
            {form.flag('Reconnect after a crash', 'reconnect.enabled')}
            <div class="three">
              {form.number('First delay', 'reconnect.initialDelayMs')}
              {form.number('Longest delay', 'reconnect.maxDelayMs')}
              {form.number('Attempts', 'reconnect.maxAttempts')}
            </div>
            {problems
              .filter(({ path, message }) => path[0] === 'reconnect' && message.includes('known field'))
              .map(({ path, message }) => (
                <div key={path[1]} class="spread">
                  <p class="problem">{problemText(path.join('.'), message)}</p>
                  <Button onClick={() => form.set(path.join('.'), undefined)}>{t('Remove')}</Button>
                </div>
              ))}
          </>
        ) : (
          form.text('Reconnect after a crash', 'reconnect')
        )}
      </Section>

      {others.length > 0 && (
        <Section form={form} title="Other fields" names={others.map(([name]) => name)}>
          <p class="hint">{t('These were pasted, and are kept as they are.')}</p>
          {others.map(([name, value]) => {
            const problem = problems.find(({ path }) => path[0] === name)
            const remove = (): void =>
              onChange(({ fields: { [name]: _gone, ...fields }, ...old }) => ({ ...old, fields }))
            return (
              <div key={name}>
                <div class="row other">
                  <code>
                    {name}: {JSON.stringify(value)}
                  </code>
                  <Button kind="quiet" icon="close" label={`${t('Remove')} ${name}`} onClick={remove} />
                </div>
                <Message
                  id={`other-${name}`}
                  text={problem && problemText(problem.path.join('.'), problem.message)}
                />
              </div>
            )
          })}
        </Section>
      )}
      <div class="foot">
        <Button kind="quiet" icon="close" onClick={onRemove}>
          {t('Remove this server')}
        </Button>
      </div>
    </div>
  )
}

/** It starts open if it has a value, and opens for a problem. */
function Section(props: {
  form: Binding
  title: Text
  names: string[]
  children: ComponentChildren
}): JSX.Element {
  const { form, names } = props
  const [isOpen, setOpen] = useState(() => names.some((name) => name in form.entry.fields))
  const isWrong = form.hasProblemIn(names)
  useEffect(() => void (isWrong && setOpen(true)), [isWrong])
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t(props.title)}</summary>
      <div class="group">{props.children}</div>
    </details>
  )
}

interface ChoiceProps {
  id: string
  errorId?: string
  name: 'transport' | 'lifecycle'
  value: string
  labels?: Record<string, Text | undefined>
  onChoose(value: string): void
}

/** A pasted value that the schema lacks is shown too, beside its message. */
function Choice({ id, errorId, name, value, labels, onChoose }: ChoiceProps): JSX.Element {
  return (
    <select
      id={id}
      aria-invalid={Boolean(errorId)}
      aria-describedby={errorId}
      value={value}
      onChange={(event) => onChoose(event.currentTarget.value)}
    >
      {[...new Set([...choicesOf(name), value])].map((choice) => {
        const label = labels?.[choice]
        return (
          <option key={choice} value={choice}>
            {typeof label === 'string' ? t(label) : choice}
          </option>
        )
      })}
    </select>
  )
}
