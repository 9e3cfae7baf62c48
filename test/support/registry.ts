import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { listen } from './http.ts'
import type { Workspace } from './workspace.ts'

/** An npm registry on loopback that holds one package, and makes the workspace use it. */
export async function startRegistry(w: Workspace, name: string) {
  const tarballs = new Map<string, Buffer>()
  const packument = { name, 'dist-tags': { latest: '' }, versions: {} }
  const registry = {
    requests: 0,
    /** `source` is the module that the package's bin runs. */
    publish(version: string, source: string, fields = {}) {
      const manifest = { name, version, bin: { 'the-bin': 'bin.mjs' }, ...fields }
      w.write('package/package.json', manifest)
      w.write('package/bin.mjs', `#!/usr/bin/env node\n${source}\n`, 0o755)
      const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd: w.folder })
      const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`
      tarballs.set(`/${version}.tgz`, tarball)
      packument.versions[version] = { ...manifest, dist: { tarball: `${url}/${version}.tgz`, integrity } }
      packument['dist-tags'].latest = version
    },
  }
  const url = await listen(w, (request, response) => {
    registry.requests++
    response
      .writeHead(200, { 'cache-control': 'no-cache' })
      .end(tarballs.get(request.url!) ?? JSON.stringify(packument))
  })
  w.write('home/.npmrc', `registry=${url}\nupdate-notifier=false\naudit=false\nfund=false\n`)
  return registry
}
