import type { JSX } from 'preact'
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks'
import { setLanguage, t } from '../dashboard/language.ts'
import { httpApi, keepToken } from './access.ts'
import { Builder } from './builder/builder.tsx'
import { Button, Icon, Notice } from './controls.tsx'
import { Dashboard } from './dashboard/dashboard.tsx'

/** Who serves the page. `file` is nobody. */
export type Host = 'file' | 'ui' | 'hub'

export function App({ host }: { host: Host }): JSX.Element {
  const [tag, setTag] = usePreference('language', navigator.language)
  const [theme, setTheme] = usePreference('theme', '')
  const [hash, setHash] = useState(location.hash)
  const [isLocked, setLocked] = useState(false)
  const [attempts, setAttempts] = useState(0)
  const api = useMemo(() => httpApi(() => setLocked(true)), [attempts])
  const language = setLanguage(tag)
  const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches
  const view =
    host !== 'file' && (hash || (host === 'hub' && '#servers')) === '#servers' ? 'servers' : 'builder'

  useEffect(() => addEventListener('hashchange', () => setHash(location.hash)), [])
  useLayoutEffect(() => {
    document.documentElement.lang = language === 'zh' ? 'zh-CN' : 'en'
    document.documentElement.style.colorScheme = theme
  }, [language, theme])

  const unlock = (token: string): void => {
    keepToken(token)
    setLocked(false)
    setAttempts(attempts + 1)
  }
  return (
    <>
      <header class="top">
        <h1>
          <Icon name="moon" />
          lazy-mcp
        </h1>
        {host !== 'file' && (
          <nav>
            <a href="#builder" aria-current={view === 'builder' ? 'page' : undefined}>
              {t('Builder')}
            </a>
            <a href="#servers" aria-current={view === 'servers' ? 'page' : undefined}>
              {t('Dashboard')}
            </a>
          </nav>
        )}
        <div class="switches">
          <Button kind="quiet" onClick={() => setTag(language === 'zh' ? 'en' : 'zh')}>
            {language === 'zh' ? <span lang="en">English</span> : <span lang="zh-CN">中文</span>}
          </Button>
          <Button
            kind="quiet"
            icon={isDark ? 'sun' : 'moon'}
            label={t(isDark ? 'Light theme' : 'Dark theme')}
            onClick={() => setTheme(isDark ? 'light' : 'dark')}
          />
        </div>
      </header>
      <main>
        {isLocked && (host === 'ui' || view === 'servers') && (
          <Lock host={host} wasTried={attempts > 0} onToken={unlock} />
        )}
        {/* It stays mounted, so that a look at the dashboard loses nothing that was typed. */}
        <div hidden={view !== 'builder' || (isLocked && host === 'ui')}>
          <Builder api={host === 'ui' ? api : undefined} language={language} />
        </div>
        {view === 'servers' && !isLocked && <Dashboard api={api} />}
      </main>
    </>
  )
}

function Lock(props: { host: Host; wasTried: boolean; onToken(token: string): void }): JSX.Element {
  const [token, setToken] = useState('')
  const submit = (event: Event): void => {
    event.preventDefault()
    props.onToken(token.trim())
  }
  return (
    <form class="card stack lock" onSubmit={submit}>
      <h2>{t('This page needs its token')}</h2>
      <p class="hint">
        {props.host === 'hub'
          ? t(
              "Paste the hub's bearer token. It is in LAZY_MCP_TOKEN, or in the file that the hub named when it started.",
            )
          : t('Open the URL that lazy-mcp ui printed, or paste its token. Each launch makes a new one.')}
      </p>
      {props.wasTried && <Notice kind="error">{t('That token was refused.')}</Notice>}
      <input
        type="password"
        aria-label={t('Token')}
        autocomplete="off"
        value={token}
        onInput={(event) => setToken(event.currentTarget.value)}
      />
      <button type="submit" class="button primary">
        {t('Open')}
      </button>
    </form>
  )
}

/** Where storage is refused, a choice lasts until the page is closed. */
function usePreference(name: string, fallback: string): [string, (value: string) => void] {
  const tryStorage = <T,>(use: (key: string) => T): T | undefined => {
    try {
      return use(`lazy-mcp-${name}`)
    } catch {
      return undefined
    }
  }
  const [value, setValue] = useState(() => tryStorage((key) => localStorage.getItem(key)) ?? fallback)
  const choose = (chosen: string): void => {
    tryStorage((key) => localStorage.setItem(key, chosen))
    setValue(chosen)
  }
  return [value, choose]
}
