import { Agent, type Dispatcher, EnvHttpProxyAgent, Pool } from 'undici'
import { NoAnswer } from '../../protocol/failures.ts'

export function isLoopback({ hostname }: URL): boolean {
  return /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/.test(hostname)
}

/** Picks the way to a URL: through the proxy that the environment names, but never for this machine. */
export class Router {
  #direct?: Dispatcher
  #proxied?: Dispatcher

  constructor(private readonly limits: Pool.Options) {}

  to(url: URL): Dispatcher {
    const { limits } = this
    if (isLoopback(url) || url.hostname === '0.0.0.0') {
      this.#direct ??= new Agent(limits)
      return this.#direct
    }
    this.#proxied ??= new EnvHttpProxyAgent({
      httpProxy: proxyIn('http_proxy', 'all_proxy'),
      httpsProxy: proxyIn('https_proxy', 'all_proxy'),
      // Proxies commonly allow CONNECT to port 443 alone.
      proxyTunnel: false,
      // Only a factory's options also reach a proxy that is used without a tunnel.
      factory: (origin, options) => new Pool(origin, { ...options, ...limits }),
    })
    return this.#proxied
  }

  async close(): Promise<void> {
    await Promise.all([this.#direct?.destroy(), this.#proxied?.destroy()])
  }
}

/** As curl reads them: an empty variable is unset, and a bare `host:port` is an HTTP proxy. */
function proxyIn(...names: string[]): string {
  const name = names.flatMap((each) => [each, each.toUpperCase()]).find((each) => process.env[each]?.trim())
  if (!name) return ''
  const url = (process.env[name] as string).trim().replace(/^(?!\w+:\/\/)/, 'http://')
  if (/^(?:https?|socks5h?):/i.test(url) && URL.canParse(url)) return url.replace(/^socks5h/i, 'socks5')
  // The value may hold a password.
  throw new NoAnswer(`${name} is not the URL of an HTTP or SOCKS5 proxy. Correct it, or unset it`, false)
}
