import { rmSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { stringify } from 'yaml'
import { FORMATS } from '../../src/clients/formats/index.ts'
import { JS_TAG } from '../../src/config/syntax.ts'
import { expect, test } from '../support/test.ts'
import { inHome, parsed, read, snapshot, writeInProcess } from './support.ts'

const word = fc.constantFrom(
  '-y',
  '--',
  'a b',
  '路径',
  'C:\\x',
  '"q"',
  '${HOME}',
  '$X',
  '{env:X}',
  '# no',
  '1.10',
  '',
)
const server = fc.record({
  command: fc.constantFrom('npx', '/my tools/服务'),
  args: fc.array(word, { maxLength: 3 }),
  env: fc.dictionary(fc.constantFrom('A', 'TOKEN'), word, { noNullPrototype: true }),
})
const servers = fc.dictionary(fc.constantFrom('a', 'b-1', 'c_d', 'e.f', '中'), server, {
  minKeys: 1,
  noNullPrototype: true,
})
const style = fc.record({
  bom: fc.boolean(),
  crlf: fc.boolean(),
  lastNewline: fc.boolean(),
  layout: fc.nat(3),
})
const quoted = JSON.stringify

function json(value: object, layout: number) {
  const text = quoted(value, null, ['', 2, '\t', 4][layout])
  return layout === 3 ? text.replace(/(?<=[^[{,\n])\n/g, ',\n').replaceAll('\n', ' // note\n') : text
}

function toml(entries: object, layout: number) {
  const inline = (value: any): string =>
    value.constructor === Object ? `{ ${pairs(value).join(', ')} }` : quoted(value)
  const pairs = (fields: object) =>
    Object.entries(fields).map(([key, value]) => `${quoted(key)} = ${inline(value)}`)
  const each = Object.entries(entries).map(([name, { env, ...fields }]) => {
    const header = `mcp_servers.${quoted(name)}`
    const all = env ? { ...fields, env } : fields
    return [
      [`[${header}]`, ...pairs(all), ''],
      [`[${header}] # note`, ...pairs(fields), ...(env ? [`  [${header}.env]`, ...pairs(env)] : [])],
      [`${quoted(name)} = ${inline(all)}`],
      pairs(all).map((pair) => `${header}.${pair}`),
    ][layout].join('\n')
  })
  return ['model = "m"', ...(layout === 2 ? ['[mcp_servers]'] : []), ...each, '[other]', 'x = 1'].join('\n')
}

function patch(entries: object, layout: number) {
  const rows = Object.entries(entries).map(([name, fields], at) => ({
    id: `row-${at}`,
    name: '@deepseek-ai/dsh-mcp-client',
    config: { serverName: name, transport: 'stdio', ...fields, cwd: { __jsExpr: "dshHomePath('x')" } },
  }))
  const ours = [
    [],
    [{ id: 'mcp-lazy', name: 'dsh-mcp-lazy', config: { servers: [] } }],
    [{ id: 'mcp-lazy', config: { servers: [{ serverName: 'z', command: 'z' }] } }],
    [],
  ][layout]
  const options = [{}, { indentSeq: false }, { collectionStyle: 'flow' as const }, { indent: 4 }][layout]
  return `# Mine\n${stringify([...ours, { insert: rows }], { customTags: [JS_TAG], ...options }).trimEnd()}`
}

test('adopt is idempotent, and undo is its inverse', async ({ w }) => {
  const clients = fc.constantFrom('dsh', 'dsh', 'codex', ...Object.keys(FORMATS))
  const ending = fc.constantFrom('at once', 'one by one', 'after an edit', 'after a rewrite')
  let changed = 0
  const property = fc.asyncProperty(
    clients,
    servers,
    style,
    fc.boolean(),
    ending,
    async (client, all, form, gateway, undo) => {
      rmSync(w.path('home'), { recursive: true, force: true })
      const format = FORMATS[client]
      const entries = Object.fromEntries(
        Object.entries(all).map(([name, { command, args, env }]) => [
          name,
          format?.local([command, ...args], env),
        ]),
      )
      const body = !format
        ? patch(all, form.layout)
        : client === 'codex'
          ? toml(entries, form.layout)
          : json({ first: 1, [format.key]: entries }, form.layout)
      const text = `${form.bom ? '\ufeff' : ''}${body}${form.lastNewline ? '\n' : ''}`.replaceAll(
        '\n',
        form.crlf ? '\r\n' : '\n',
      )
      const file = w.write('home/我的 config', text)
      const syntax = format?.syntax ?? 'patch'
      const original = parsed(file, syntax)

      await writeInProcess({ client, file, gateway })
      if (read(file) !== text) changed++
      if (form.crlf && text.includes('\n')) expect(read(file)).not.toMatch(/(?<!\r)\n/)
      const adopted = snapshot(w.path('home'))
      await writeInProcess({ client, file, gateway })
      expect(snapshot(w.path('home'))).toEqual(adopted)

      const comment = `\n${syntax === 'json' ? '//' : '#'} added later`
      if (undo === 'after an edit') writeFileSync(file, read(file) + comment)
      if (undo === 'after a rewrite' && syntax === 'json')
        writeFileSync(file, quoted(parsed(file, syntax), null, 1))
      for (const name of undo === 'one by one' ? Object.keys(all) : []) {
        if (
          adopted[Object.keys(adopted).find((key) => key.endsWith('undo.json'))!]?.includes(
            `"server":"${name}"`,
          )
        )
          await writeInProcess({ undo: true, server: [name] })
      }
      await writeInProcess({ undo: true })
      expect(parsed(file, syntax)).toEqual(original)
      if (undo === 'after an edit') expect(read(file)).toContain(comment.trim())
      else if (undo !== 'after a rewrite') expect(read(file)).toBe(text)
      expect(Object.keys(snapshot(w.path('home'), /\.bak-/))).toEqual(['我的 config'])
    },
  )
  await inHome(w, () => fc.assert(property, { seed: 6, numRuns: 300 }))
  expect(changed).toBeGreaterThan(150)
})
