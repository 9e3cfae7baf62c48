import { lookup } from 'node:dns/promises'
import { BlockList, isIPv6 } from 'node:net'
import { isLoopback } from '../session/http-route.ts'

const PRIVATE = new BlockList()
for (const range of '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 ::/127 fc00::/7 fe80::/10'.split(
  ' ',
)) {
  const [address = '', bits] = range.split('/')
  PRIVATE.addSubnet(address, Number(bits), isIPv6(address) ? 'ipv6' : 'ipv4')
}

type Resolve = (hostname: string) => Promise<string[]>

export function isSecure(url: URL): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url))
}

/**
 * Why a URL that `server` named must not be visited, if there is a reason: a server may not point us further
 * inside than it is itself. A name that resolves differently a moment later still fails the certificate check.
 */
export async function whyOutOfReach(
  target: URL,
  server: URL,
  resolve: Resolve = addressesOf,
): Promise<string | undefined> {
  if (!isSecure(target)) return 'is not an https:// address'
  if (isLoopback(server) || target.origin === server.origin) return undefined
  const isPrivate = async ({ hostname }: URL): Promise<boolean> =>
    (await resolve(hostname.replace(/^\[|\]$/g, ''))).some((address) =>
      PRIVATE.check(address, isIPv6(address) ? 'ipv6' : 'ipv4'),
    )
  const isInside = isLoopback(target) || ((await isPrivate(target)) && !(await isPrivate(server)))
  return isInside
    ? 'is a private address. If it is your authorization server, set oauth.issuer to it'
    : undefined
}

async function addressesOf(hostname: string): Promise<string[]> {
  // Behind a proxy, public names often do not resolve here.
  const found = await lookup(hostname, { all: true }).catch(() => [])
  return found.map(({ address }) => address)
}
