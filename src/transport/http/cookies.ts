import type { CookieJar } from 'tough-cookie'
import type { Secrets } from '../../support/secrets.ts'

/** A shorter value, such as the name of a replica, may also be a word in a message. */
const MIN_SECRET_LENGTH = 16
/** RFC 6265 asks a client to keep 50. */
const MAX_COOKIES = 200

/** What one session's server has set, as a load balancer does to pin it to a replica. It is never stored. */
export class Cookies {
  #jar?: CookieJar
  readonly #names = new Set<string>()

  constructor(private readonly secrets: Secrets) {}

  /** One that the server has set takes the place of the entry's own of that name. */
  addTo(headers: Headers, url: string | URL): Headers {
    const set = this.#jar?.getCookiesSync(String(url)) ?? []
    if (set.length === 0) return headers
    const own = headers.get('cookie')?.split(/;\s*/) ?? []
    const kept = own.filter((pair) => !set.some(({ key }) => pair.startsWith(`${key}=`)))
    headers.set('cookie', [...kept, ...set.map((cookie) => cookie.cookieString())].join('; '))
    return headers
  }

  async keep(lines: string[], url: string | URL): Promise<void> {
    if (lines.length === 0) return
    const { Cookie, CookieJar } = await import('tough-cookie')
    this.#jar ??= new CookieJar()
    for (const cookie of lines.flatMap((line) => Cookie.parse(line) ?? [])) {
      const isNew = !this.#names.has(cookie.key)
      if (isNew && this.#names.size >= MAX_COOKIES) continue
      this.#names.add(cookie.key)
      if (cookie.value.length >= MIN_SECRET_LENGTH)
        this.secrets.addChanging(`cookie ${cookie.key}`, cookie.value)
      this.#jar.setCookieSync(cookie, String(url), { ignoreError: true })
    }
  }
}
