/** Models often wrap a script in a function of their own, and then neither await nor return its call. */
const IS_FUNCTION = /^\s*\(?\s*async\b/
const LAST_CALL = /(?<=^|[};] )(?=(?!await\b|return\b)\w+\(\)(?:\.(?:then|catch)\(.*\))?;?\s*$(?![\s\S]))/m

/** The ways to read a script as a function, the likeliest first. Each keeps the numbers of its lines. */
export function readingsOf(source: string): string[] {
  const asBody = (body: string): string => `(async () => {${body}\n})`
  const asValue = `const value = (${source.trimEnd().replace(/;$/, '')}\n); return typeof value === 'function' ? value() : value`
  const returning = source.replace(LAST_CALL, 'return ')
  return [
    ...(IS_FUNCTION.test(source) ? [asValue] : []),
    ...(returning === source ? [] : [returning]),
    source,
  ].map(asBody)
}
