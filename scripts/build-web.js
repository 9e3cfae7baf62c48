// Bundles the browser's code: the page as one HTML file, and the section for DSH's web settings.
import { createHash } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build, transform } from 'esbuild'
import { licences } from './licences.js'

/** A style sheet is imported as text, since the page and a shadow root in DSH both adopt it. */
const stylesAsText = {
  name: 'styles-as-text',
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => ({
      loader: 'text',
      contents: (await transform(readFileSync(path, 'utf8'), { loader: 'css', minify: true })).code,
    }))
  },
}

/** The page travels alone, so it carries its own licence notices. */
export async function buildWeb(root, dist) {
  const common = {
    absWorkingDir: root,
    bundle: true,
    format: 'iife',
    target: 'es2023',
    mainFields: ['browser', 'module', 'main'],
    minify: true,
    metafile: true,
    legalComments: 'none',
    logLevel: 'warning',
    plugins: [stylesAsText],
  }
  const [page, section] = await Promise.all([
    build({ ...common, entryPoints: ['src/web/main.tsx'], write: false }),
    build({ ...common, entryPoints: ['src/web/dsh-section.tsx'], outfile: join(dist, 'client.js') }),
  ])
  // esbuild escapes `</script`, but this too would change where the element ends.
  const script = page.outputFiles[0].text.replaceAll('<!--', '\\x3c!--')
  const parts = {
    script,
    hash: createHash('sha256').update(script).digest('base64'),
    licences: licences(root, [page]).replaceAll('--', '- -'),
  }
  const html = readFileSync(join(root, 'src/web/page.html.txt'), 'utf8')
  writeFileSync(
    join(dist, 'builder.html'),
    html.replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]),
  )
  return [page, section]
}
