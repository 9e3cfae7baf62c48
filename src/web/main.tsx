import { render } from 'preact'
import { takeTokenFromUrl } from './access.ts'
import { App, type Host } from './app.tsx'
import { styleSheet } from './controls.tsx'
import base from './styles/base.css'
import builder from './styles/builder.css'
import dashboard from './styles/dashboard.css'
import page from './styles/page.css'

document.adoptedStyleSheets = [styleSheet(base, page, builder, dashboard)]

// A printed URL that is pasted into an open tab changes only the fragment.
addEventListener('hashchange', () => /^#t\w+=/.test(location.hash) && location.reload())

const host = document.documentElement.dataset.host as Host
void takeTokenFromUrl().then(() => render(<App host={host} />, document.getElementById('app') as HTMLElement))
