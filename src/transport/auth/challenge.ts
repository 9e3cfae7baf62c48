import { extractWWWAuthenticateParams } from '@modelcontextprotocol/client'

/** The SDK reads the header only when Bearer is its first scheme. */
export function readChallenge({ headers }: Response): ReturnType<typeof extractWWWAuthenticateParams> {
  const bearer = /(?:^|, *)(Bearer .*)/i.exec(headers.get('www-authenticate') ?? '')?.[1] ?? ''
  return extractWWWAuthenticateParams(new Response(null, { headers: { 'www-authenticate': bearer } }))
}
