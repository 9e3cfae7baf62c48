import type { JSX } from 'preact'
import { formatBytes, t } from '../../dashboard/language.ts'
import type { BoardState } from '../../dashboard/protocol.ts'
import { sum } from '../../measure/cost.ts'

const NAMED_SERVERS = 4

/** The bytes of tool definitions in each request, natively and through us, on one scale. */
export function Chart({ board: { servers, lazyBytes } }: { board: BoardState }): JSX.Element {
  const sizes = servers
    .flatMap(({ name, nativeBytes }) => (nativeBytes ? { name, bytes: nativeBytes } : []))
    .sort((a, b) => b.bytes - a.bytes)
  const native = sum(sizes.map(({ bytes }) => bytes))
  const rest = sizes.splice(NAMED_SERVERS)
  if (rest.length > 0)
    sizes.push({
      name: t('{count} more', { count: rest.length }),
      bytes: sum(rest.map(({ bytes }) => bytes)),
    })
  const unlisted = servers.filter(({ lifecycle, nativeBytes }) => lifecycle && nativeBytes === null).length
  const width = (bytes: number): { width: string } => ({
    width: `${(100 * bytes) / Math.max(native, lazyBytes)}%`,
  })
  const saved = Math.floor(1000 * (1 - lazyBytes / native)) / 10

  return (
    <section class="card chart" aria-label={t('Bytes in every request')}>
      <div class="spread">
        <h3>{t('Bytes in every request')}</h3>
        {saved > 0 && <span class="pill running">{t('{percent}% less', { percent: saved })}</span>}
      </div>
      <div class="bars">
        <span>{t('Native')}</span>
        <div class="track">
          {sizes.map(({ name, bytes }, at) => (
            <i key={name} class={`shade-${at}`} style={width(bytes)} />
          ))}
        </div>
        <b>{native > 0 ? formatBytes(native) : '–'}</b>
        <span>lazy-mcp</span>
        <div class="track">
          <i class="ours" style={width(lazyBytes)} />
        </div>
        <b>{formatBytes(lazyBytes)}</b>
      </div>
      <ul class="legend">
        {sizes.map(({ name, bytes }, at) => (
          <li key={name}>
            <i class={`shade-${at}`} />
            {name} {formatBytes(bytes)}
          </li>
        ))}
        {unlisted > 0 && <li>{t('Not listed yet, so not counted: {count}', { count: unlisted })}</li>}
      </ul>
    </section>
  )
}
