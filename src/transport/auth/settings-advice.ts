// Where a provider departs from the specification, the error gives the line that gets past it for one server.

export function addSettings(settings: Record<string, string | boolean>): string {
  const fields = Object.entries(settings).map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
  return `add this to the server's entry: oauth: { ${fields.join(', ')} }`
}

/** RFC 8707's code, and the errors of Entra ID and of others that do not know the parameter. */
export function refusesResource(error: unknown): boolean {
  const { code = '', message = '' } = error as { code?: string; message?: string }
  return /invalid_target|invalid_resource|AADSTS(?:9010010|901002)\b|\bresource\W{1,3}(?:request )?(?:param|indicator)/i.test(
    `${code} ${message}`,
  )
}

/** What follows an authorization server's error. Empty if no setting helps. */
export function adviceFor(error: { code: string; message: string }): string {
  if (refusesResource(error))
    return `. If this provider does not take the resource parameter, ${addSettings({ sendResource: false })}`
  if (error.code !== 'invalid_scope') return ''
  return `. Set oauth.scopes to those that you may have. If offline_access is not among them, ${addSettings({ offlineAccess: false })}`
}
