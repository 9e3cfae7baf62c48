import type { ComponentChildren, JSX } from 'preact'
import { useEffect, useId, useRef, useState } from 'preact/hooks'
import { messageOf } from '../support/errors.ts'

const ICONS = {
  moon: 'M21 14A9.5 9.5 0 1 1 10 3a7.8 7.8 0 0 0 11 11z',
  sun: 'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2m0 16v2M2 12h2m16 0h2M5 5l1.4 1.4m11.2 11.2L19 19M5 19l1.4-1.4M17.6 6.4 19 5',
  plus: 'M12 5v14M5 12h14',
  close: 'M6 6l12 12M18 6 6 18',
  play: 'M7 4.5v15l12-7.5z',
  stop: 'M6 6h12v12H6z',
  refresh: 'M20 11a8 8 0 1 0-2 6.3M20 4v7h-7',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  check: 'm5 12.5 4.5 4.5L19 7.5',
  download: 'M12 4v11m-5-5 5 5 5-5M5 20h14',
  paste: 'M9 3h6v4H9zM9 5H5v16h14V5h-4',
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zm9 16-4-4',
}

export function Icon({ name }: { name: keyof typeof ICONS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  )
}

interface ButtonProps {
  children?: ComponentChildren
  icon?: keyof typeof ICONS
  /** For a button whose text does not say enough. */
  label?: string
  kind?: 'primary' | 'quiet'
  /** It keeps the keyboard's focus, which a disabled button would drop. */
  isOff?: boolean
  onClick(): void
}

export function Button({ children, icon, label, kind, isOff, onClick }: ButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={`button ${kind ?? ''} ${children ? '' : 'square'}`}
      aria-label={label}
      title={children ? undefined : label}
      aria-disabled={isOff}
      onClick={isOff ? undefined : onClick}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  )
}

export function Notice({
  kind,
  children,
}: {
  kind: 'error' | 'warning' | 'info' | 'good'
  children: ComponentChildren
}): JSX.Element {
  return (
    <div class={`notice ${kind}`} role={kind === 'error' ? 'alert' : kind === 'good' ? 'status' : undefined}>
      {children}
    </div>
  )
}

/** Text from anywhere, in a box that a keyboard can scroll. */
export function Code({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A box that scrolls must take focus.
    <section class="code" aria-label={label} tabIndex={0}>
      <pre>{children}</pre>
    </section>
  )
}

export function Figure({ label, value }: { label: string; value: string }): JSX.Element {
  return (
    <div class="figure">
      <dt>{label}</dt>
      <dd>{value}</dd>
    </div>
  )
}

export function Dialog(props: { title: string; onClose(): void; children: ComponentChildren }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null)
  const id = useId()
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null
    dialog.current?.showModal()
    return () => void setTimeout(() => opener?.focus())
  }, [])
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={props.onClose}>
      <div class="stack">
        <h2 id={id}>{props.title}</h2>
        {props.children}
      </div>
    </dialog>
  )
}

export interface Task<Result> {
  result?: Result
  error?: string
  isRunning?: boolean
  run(work: (signal: AbortSignal) => Promise<Result>): void
  cancel(): void
}

/** One request at a time. A new one, or leaving, cancels the last. */
export function useTask<Result>(): Task<Result> {
  const [state, setState] = useState<Omit<Task<Result>, 'run' | 'cancel'>>({})
  const current = useRef<AbortController | undefined>(undefined)
  useEffect(() => () => current.current?.abort(), [])
  return {
    ...state,
    run(work) {
      current.current?.abort()
      current.current = new AbortController()
      const { signal } = current.current
      setState({ isRunning: true })
      work(signal).then(
        (result) => signal.aborted || setState({ result }),
        (error: unknown) => signal.aborted || setState({ error: messageOf(error) }),
      )
    },
    cancel() {
      current.current?.abort()
      setState({})
    },
  }
}

export function styleSheet(...texts: string[]): CSSStyleSheet {
  const sheet = new CSSStyleSheet()
  sheet.replaceSync(texts.join(''))
  return sheet
}
