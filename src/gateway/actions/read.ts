import { toPlainValue } from '../../protocol/digits.ts'
import { asText, isObject, type JsonObject } from '../../support/json.ts'
import { quote } from '../../support/text.ts'
import type { Answer, Caller } from '../answer.ts'
import type { Backend } from '../backend.ts'
import type { Context } from '../context.ts'
import { READ_RESOURCE } from '../pseudo-tools.ts'
import type { ReadRequest } from '../request.ts'
import { locate, resourcesOf, templatesOf } from '../resources.ts'
import { findAndRun } from './call.ts'

export function read(context: Context, request: ReadRequest, caller: Caller): Promise<Answer> {
  return findAndRun(context, caller, async (options) => {
    const { backend, uri: shown } = await locate(context, request, options)
    const uri = await toUri(backend, shown, request.args)
    const hide = (text: unknown): string => backend.secrets.maskCertain(asText(text))
    return {
      backend,
      tool: READ_RESOURCE,
      args: { uri: hide(uri) },
      async send({ request }, args) {
        const { contents } = await request('resources/read', { uri: args.uri === hide(uri) ? uri : args.uri })
        const parts = [contents].flat().filter(isObject)
        return {
          content: parts.map((part) => ({
            type: 'resource',
            resource: { ...part, uri: hide(part.uri ?? uri) },
          })),
        }
      },
    }
  })
}

/** Fills a template in. A search shows URIs with their secrets masked, and those are put back. */
async function toUri(backend: Backend, shown: string, args: JsonObject): Promise<string> {
  const isShown = (uri: string): boolean => uri === shown || backend.secrets.maskCertain(uri) === shown
  const template = templatesOf(backend).find(({ uriTemplate }) => isShown(uriTemplate))?.uriTemplate
  if (template === undefined && Object.keys(args).length === 0)
    return resourcesOf(backend).find(({ uri }) => isShown(uri))?.uri ?? shown
  const { UriTemplate } = await import('@modelcontextprotocol/client')
  const text = template ?? shown
  const { variableNames } = new UriTemplate(text)
  // The variables of a query may be left out.
  const missing = new UriTemplate(text.replace(/\{[?&][^{}]*\}/g, '')).variableNames.find(
    (name) => args[name] == null,
  )
  const stray = Object.keys(args).find((name) => !variableNames.includes(name))
  if (missing !== undefined)
    throw new Error(`${quote(shown)} is a template. Give ${quote(missing)} in "args".`)
  if (stray !== undefined)
    throw new Error(`${quote(shown)} has no variable ${quote(stray)}, so nothing was read.`)
  const values = Object.entries(toPlainValue(args)).filter(([, value]) => value !== null)
  return new UriTemplate(text).expand(
    Object.fromEntries(
      values.map(([name, value]) => [name, Array.isArray(value) ? value.map(asText) : asText(value)]),
    ),
  )
}
