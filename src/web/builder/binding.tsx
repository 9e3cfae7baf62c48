import type { JSX } from 'preact'
import * as v from 'valibot'
import { flag } from '../../config/fields.ts'
import { serverSchema } from '../../config/schema.ts'
import { isExpression } from '../../config/syntax.ts'
import type { Path, Problem } from '../../config/types.ts'
import { getIn, setIn } from '../../config-edit/text/values.ts'
import { problemText, type Text, t } from '../../dashboard/language.ts'
import type { JsonObject } from '../../support/json.ts'
import type { Entry, Pair } from '../model/entry.ts'
import { Box, Check, Field, Rows } from './fields.tsx'

const DEFAULTS = v.parse(serverSchema, { serverName: 'x' })

/** The values that the schema allows for a field. */
export function choicesOf(name: 'transport' | 'lifecycle'): string[] {
  const { pipe } = serverSchema.entries[name].wrapped as unknown as { pipe: { options?: string[] }[] }
  return pipe.flatMap(({ options }) => options ?? [])
}

/** Ties controls to the fields of one entry. A field is named by its path, as `reconnect.enabled`. */
export class Binding {
  constructor(
    readonly entry: Entry,
    private readonly problems: Problem[],
    readonly change: (edit: (old: Entry) => Entry) => void,
  ) {}

  get(name: string): unknown {
    return getIn(this.entry.fields, name.split('.'))
  }

  set(name: string, value: unknown): void {
    this.change((old) => ({ ...old, fields: setIn(old.fields, name.split('.'), value) as JsonObject }))
  }

  errorAt(path: Path): string | undefined {
    const found = this.problems.find((problem) => problem.path.join('\0') === path.join('\0'))
    return (
      found && problemText(String(path.findLast((key) => typeof key === 'string') || path[0]), found.message)
    )
  }

  hasProblemIn(names: string[]): boolean {
    return this.problems.some(({ path }) => names.includes(String(path[0])))
  }

  text(label: Text, name: string, placeholder = '', hint?: Text): JSX.Element {
    return this.#box(label, name, { placeholder, onText: (text) => this.set(name, text || undefined) }, hint)
  }

  /** Text that is no plain number is kept as typed, for the schema to judge. */
  number(label: Text, name: string, hint?: Text): JSX.Element {
    const placeholder = String(getIn(DEFAULTS, name.split('.')) ?? '')
    const onText = (text: string): void =>
      this.set(
        name,
        String(Number(text)) === text && Number.isFinite(Number(text)) ? Number(text) : text || undefined,
      )
    return this.#box(label, name, { placeholder, onText, isNumber: true }, hint)
  }

  flag(label: Text, name: string): JSX.Element {
    const usual = getIn(DEFAULTS, name.split('.'))
    const { success, output } = v.safeParse(flag, this.get(name) ?? usual)
    if (!success) return this.text(label, name)
    return (
      <Check
        label={t(label)}
        isOn={output}
        onToggle={(isOn) => this.set(name, isOn === usual ? undefined : isOn)}
      />
    )
  }

  list(label: Text, name: string, addLabel: Text, placeholder = ''): JSX.Element {
    const value = this.get(name) ?? []
    if (isExpression(value) || this.errorAt([name])) return this.text(label, name)
    return (
      <Rows<unknown>
        label={t(label)}
        name={name}
        addLabel={t(addLabel)}
        items={[value].flat()}
        blank=""
        onItems={(items) => this.set(name, items)}
        errorOf={(_, at) => this.errorAt([name, at])}
      >
        {(item, { set, ...row }) => <Box {...row} value={item} placeholder={placeholder} onText={set} />}
      </Rows>
    )
  }

  pairs(label: Text, name: 'env' | 'headers', addLabel: Text, placeholder: string): JSX.Element {
    // Only a pasted value that is no map stays among the fields.
    if (this.get(name) != null) return this.text(label, name)
    return (
      <Rows<Pair>
        label={t(label)}
        name={name}
        addLabel={t(addLabel)}
        items={this.entry[name]}
        blank={['', '']}
        onItems={(items) => this.change((old) => ({ ...old, [name]: items }))}
        errorOf={([key]) => this.errorAt([name, key.trim()])}
      >
        {([key, value], row) => (
          <div class="pair">
            <Box
              label={`${row.label}: ${t('name')}`}
              errorId={row.errorId}
              value={key}
              placeholder={placeholder}
              onText={(text) => row.set([text, value])}
            />
            <Box
              label={`${row.label}: ${t('value')}`}
              errorId={row.errorId}
              value={value}
              placeholder={t('value')}
              onText={(text) => row.set([key, text])}
            />
          </div>
        )}
      </Rows>
    )
  }

  #box(
    label: Text,
    name: string,
    box: { placeholder: string; isNumber?: boolean; onText(text: string): void },
    hint?: Text,
  ): JSX.Element {
    const path = name.split('.')
    return (
      <Field label={t(label)} name={path.at(-1) ?? ''} hint={hint && t(hint)} error={this.errorAt(path)}>
        {(control) => <Box {...control} {...box} value={this.get(name)} />}
      </Field>
    )
  }
}
