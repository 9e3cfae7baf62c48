import { listEntries } from '../config/entries.ts'
import { readTextFile } from '../config/file.ts'
import { parseConfigText } from '../config/syntax.ts'
import { asList } from '../config-edit/text/values.ts'
import type { Backend } from '../gateway/backend.ts'
import { UsageError } from '../support/errors.ts'
import { isObject, type JsonObject, mapStrings } from '../support/json.ts'
import { Secrets } from '../support/secrets.ts'

/** The entries as written, with those that are off or wrong. A file that cannot be read has none. */
export function storedEntries(file: string | undefined): JsonObject[] {
  try {
    const value = file && parseConfigText(readTextFile(file).text, file).value
    return isObject(value) ? listEntries(value).entries.map(({ fields }) => fields) : []
  } catch (error) {
    if (error instanceof UsageError) return []
    throw error
  }
}

/** A tested server runs as the user, so it may print any secret of the config or of our environment. */
export function storedSecrets(entries: JsonObject[], backends: readonly Backend[]): Secrets {
  const secrets = new Secrets()
  for (const entry of entries) {
    secrets.addArguments(asList(entry.args).map(String))
    mapStrings(entry, (text, key) => secrets.addInherited(key, text))
  }
  for (const backend of backends) backend.secrets.shareWith(secrets)()
  for (const [name, value = ''] of Object.entries(process.env)) secrets.addInherited(name, value)
  return secrets
}
