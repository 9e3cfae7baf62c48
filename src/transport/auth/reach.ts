// Which addresses a server may point a sign-in to.
import { lookup } from 'node:dns/promises'
import { BlockList } from 'node:net'
import { isLoopback } from '../http/http-route.ts'

/** From the outside in. An address in neither is public. */
const DEPTHS = [
  '10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 fc00::/7 fe80::/10',
  '0.0.0.0/8 127.0.0.0/8 ::/127',
].map((ranges) => {
  const list = new BlockList()
  for (const [address = '', bits] of ranges.split(' ').map((range) => range.split('/')))
    list.addSubnet(address, Number(bits), familyOf(address))
  return list
})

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
  const depthOf = async (url: URL): Promise<number> => {
    // Deeper than a name with that address, which anyone can register.
    if (isLoopback(url)) return DEPTHS.length + 1
    const addresses = await resolve(url.hostname.replace(/^\[|\]$/g, ''))
    return (
      1 + DEPTHS.findLastIndex((list) => addresses.some((address) => list.check(address, familyOf(address))))
    )
  }
  return (await depthOf(target)) > (await depthOf(server))
    ? 'is a private address. If it is your authorization server, set oauth.issuer to it'
    : undefined
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return address.includes(':') ? 'ipv6' : 'ipv4'
}

async function addressesOf(hostname: string): Promise<string[]> {
  // Behind a proxy, public names often do not resolve here.
  const found = await lookup(hostname, { all: true }).catch(() => [])
  return found.map(({ address }) => address)
}
