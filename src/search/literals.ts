/** A value in a query, and the words for the kind of thing that it is. */
const KINDS: readonly [pattern: RegExp, kind: string][] = [
  [/\bhttps?:\/\/[!-~]+/gi, 'url'],
  [/\b[\w.+-]{1,64}@[\w-]{1,63}\.[\w.]{2,63}/g, 'email'],
  [/\b(?:[\w-]{1,63}\.){1,4}(?:com|org|net|io|dev|edu|gov|cn)\b(?:\/[!-~]*)?/gi, 'website'],
  [/(?<![\w/])(?:~|\.{1,2}|[A-Z]:)?[/\\][\w.-]+(?:[/\\][\w.-]*)+|~\/[\w.-]+/g, 'file'],
  [
    /\b[\w-]{1,64}\.(?:txt|md|json|ya?ml|csv|log|pdf|docx?|xlsx?|pptx?|png|jpe?g|html|py|ts|toml|xml)\b/gi,
    'file',
  ],
  [/-?\b\d{1,3}\.\d{2,12}, ?-?\d{1,3}\.\d{2,12}/g, 'coordinates'],
  [/\b\d{1,3}(?:\.\d{1,3}){3}\b/g, 'ip'],
  [/(?<!\w)#[a-z][\w-]+/g, 'channel'],
  // Last, and never starting with a space, so that a quoted path or URL keeps its kind.
  [/(?<!\w)(["'])(?=\S)(?:(?!\1).){1,300}(?<=\S)\1(?!\w)|[“「《](?=\S)[^”」》]{1,300}[”」》]/g, ''],
]

export interface SplitQuery {
  /** The query, with each value replaced by its kind. */
  request: string
  /** The values. Their words are weak evidence: most are the user's data, but `.pdf` or `github.com` tells. */
  values: string
}

export function splitLiterals(query: string): SplitQuery {
  let request = query
  let values = ''
  for (const [pattern, kind] of KINDS) {
    request = request.replace(pattern, (value) => {
      values += ` ${value.replace(/^https?:\/\/(?:www\.)?/i, '')}`
      return ` ${kind} `
    })
  }
  return { request, values }
}
