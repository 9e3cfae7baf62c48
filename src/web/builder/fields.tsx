import type { ComponentChildren, JSX } from 'preact'
import { useId, useLayoutEffect, useRef } from 'preact/hooks'
import { isExpression } from '../../config/syntax.ts'
import { t } from '../../dashboard/language.ts'
import { Button } from '../controls.tsx'

export interface BoxProps {
  value: unknown
  onText(text: string): void
  id?: string
  label?: string
  placeholder?: string
  isNumber?: boolean
  /** The id of its message, while it is wrong. */
  errorId?: string
}

/** One line, unless its text has more: an `input` would drop the line breaks of a pasted key. */
export function Box({ value, onText, id, label, placeholder, isNumber, errorId }: BoxProps): JSX.Element {
  if (isExpression(value)) {
    return (
      <div class="row">
        <input id={id} aria-label={label} class="mono" readOnly value={`!!js ${value.__jsExpr}`} />
        <Button onClick={() => onText('')}>{t('Clear')}</Button>
      </div>
    )
  }
  return (
    <textarea
      id={id}
      class="mono line"
      rows={1}
      aria-label={label}
      aria-invalid={Boolean(errorId)}
      aria-describedby={errorId}
      placeholder={placeholder}
      inputMode={isNumber ? 'decimal' : undefined}
      spellcheck={false}
      autocapitalize="off"
      autocomplete="off"
      value={typeof value === 'object' && value ? JSON.stringify(value) : String(value ?? '')}
      onInput={(event) => onText(event.currentTarget.value)}
      onKeyDown={(event) =>
        event.key === 'Enter' && !event.shiftKey && !event.isComposing && event.preventDefault()
      }
    />
  )
}

export function Message({ id, text }: { id: string; text?: string }): JSX.Element {
  return (
    <p id={id} class="problem" aria-live="polite">
      {text}
    </p>
  )
}

interface FieldProps {
  label: string
  /** Its name in a config. */
  name: string
  hint?: string
  error?: string
  children(control: { id: string; errorId?: string }): ComponentChildren
}

export function Field({ label, name, hint, error, children }: FieldProps): JSX.Element {
  const id = useId()
  return (
    <div class="field">
      <div class="caption">
        <label for={id}>{label}</label> <code>{name}</code>
      </div>
      {children({ id, errorId: error && `${id}-error` })}
      <Message id={`${id}-error`} text={error} />
      {hint && !error && <p class="hint">{hint}</p>}
    </div>
  )
}

export function Check(props: { label: string; isOn: boolean; onToggle(isOn: boolean): void }): JSX.Element {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={props.isOn}
        onChange={(event) => props.onToggle(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  )
}

interface RowsProps<Item> {
  label: string
  name: string
  addLabel: string
  items: Item[]
  blank: Item
  onItems(items: Item[]): void
  errorOf(item: Item, at: number): string | undefined
  children(item: Item, row: { label: string; errorId?: string; set(item: Item): void }): ComponentChildren
}

/** A list that grows and shrinks, and keeps the keyboard's focus nearby. */
export function Rows<Item>({ label, name, items, onItems, ...props }: RowsProps<Item>): JSX.Element {
  const id = useId()
  const group = useRef<HTMLFieldSetElement>(null)
  const focusNext = useRef('')
  useLayoutEffect(() => {
    if (focusNext.current) group.current?.querySelector<HTMLElement>(focusNext.current)?.focus()
    focusNext.current = ''
  })
  const update = (next: Item[], focus: string): void => {
    focusNext.current = focus
    onItems(next)
  }
  return (
    <fieldset class="field" ref={group}>
      <legend class="caption">
        <span>{label}</span> <code aria-hidden="true">{name}</code>
      </legend>
      <ul class="items">
        {items.map((item, at) => {
          const error = props.errorOf(item, at)
          const row = { label: `${label} ${at + 1}`, errorId: error && `${id}-${at}` }
          return (
            <li key={at}>
              <div class="row">
                {props.children(item, { ...row, set: (next) => onItems(items.with(at, next)) })}
                <Button
                  kind="quiet"
                  icon="close"
                  label={`${t('Remove')} ${row.label}`}
                  onClick={() => update(items.toSpliced(at, 1), ':scope > button')}
                />
              </div>
              <Message id={`${id}-${at}`} text={error} />
            </li>
          )
        })}
      </ul>
      <Button
        kind="quiet"
        icon="plus"
        onClick={() => update([...items, props.blank], 'li:last-child textarea')}
      >
        {props.addLabel}
      </Button>
    </fieldset>
  )
}
