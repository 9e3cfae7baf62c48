import { render } from 'preact'
import { setLanguage, t } from '../dashboard/language.ts'
import { Button, Dialog, styleSheet } from './controls.tsx'
import base from './styles/base.css'

/** Shows what `/mcp-adopt` answered. DSH shows no command's result in a session that has had no message yet. */
export function showAdoptResult(text: string): void {
  const element = document.body.appendChild(document.createElement('div'))
  const shadow = element.attachShadow({ mode: 'open' })
  shadow.adoptedStyleSheets = [styleSheet(base)]
  const close = (): void => {
    render(null, shadow)
    element.remove()
  }
  setLanguage(document.documentElement.lang)
  render(
    <div class="root">
      <Dialog title="/mcp-adopt" onClose={close}>
        <pre>{text}</pre>
        <div class="row end">
          <Button onClick={close}>{t('Close')}</Button>
        </div>
      </Dialog>
    </div>,
    shadow,
  )
}
