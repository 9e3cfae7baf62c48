import { render } from 'preact'
import manifest from '../../package.json' with { type: 'json' }
import { setLanguage, t } from '../dashboard/language.ts'
import type { Outcome } from '../dashboard/protocol.ts'
import { type Connection, sendToPlugin } from '../dsh/compat/settings-client.ts'
import { toApi } from './api.ts'
import { styleSheet } from './controls.tsx'
import { Dashboard } from './dashboard/dashboard.tsx'
import { showAdoptResult } from './dsh-adopt-result.tsx'
import base from './styles/base.css'
import dashboard from './styles/dashboard.css'

// The dashboard as a section of DSH's web settings. It lives in a shadow root, apart from DSH's React and styles.

interface React {
  createElement(tag: string, props: object): unknown
  useRef(value: null): { current: HTMLElement | null }
  useEffect(effect: () => (() => void) | undefined, dependencies: []): void
}

interface ClientContext {
  inject(services: string[], apply: (ctx: ClientContext) => void): unknown
  get(name: 'connection'): Connection | undefined
  on(
    event: 'command/executed',
    listener: (session: string, name: string, result: { text?: string }) => void,
  ): unknown
  slots: {
    inject(slot: string, register: () => unknown): unknown
    register(options: object, component: () => unknown): unknown
  }
}

declare const __ModuleLoader__: {
  load(module: { id: string; factory(require: (name: string) => unknown): object }): void
}

const SLOT = 'settings.section'

__ModuleLoader__.load({
  id: manifest.name,
  // A bundle that waits for a service, or throws, stops DSH's own UI. So it injects nothing, and tolerates all.
  factory: (require) => ({
    apply(root: ClientContext) {
      const register = (ctx: ClientContext): unknown => {
        const Section = sectionOf(require('react') as React, ctx)
        const options = { name: SLOT, id: 'mcp-lazy', order: 50, label }
        return ctx.slots.inject(SLOT, () => tolerate(() => ctx.slots.register(options, Section)))
      }
      tolerate(() => root.inject(['slots'], (ctx) => void tolerate(() => register(ctx))))
      tolerate(() =>
        root.on('command/executed', (_session, name, { text }) => {
          if (name === 'mcp-adopt' && text) showAdoptResult(text)
        }),
      )
    },
  }),
})

function label(): string {
  setLanguage(document.documentElement.lang)
  return t('MCP servers')
}

function sectionOf(react: React, ctx: ClientContext): () => unknown {
  return function Section() {
    const ref = react.useRef(null)
    react.useEffect(() => tolerate(() => mount(ref.current as HTMLElement, ctx)), [])
    return react.createElement('div', { ref })
  }
}

function mount(element: HTMLElement, ctx: ClientContext): () => void {
  const shadow = element.shadowRoot ?? element.attachShadow({ mode: 'open' })
  shadow.adoptedStyleSheets = [styleSheet(base, dashboard)]
  const api = toApi((call, input) => sendToPlugin<Outcome>(ctx.get('connection'), { call, input }))
  const draw = (): void => {
    const title = label()
    render(
      <div class="root">
        <Dashboard api={api} title={title} />
      </div>,
      shadow,
    )
  }
  // DSH shows its language there, and its theme in `color-scheme`, which is inherited.
  const observer = new MutationObserver(draw)
  observer.observe(document.documentElement, { attributeFilter: ['lang'] })
  draw()
  return () => {
    observer.disconnect()
    render(null, shadow)
  }
}

function tolerate<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    console.warn('lazy-mcp: the "MCP servers" settings are not available.', error)
    return undefined
  }
}
