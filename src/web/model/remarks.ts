import { t } from '../../dashboard/language.ts'

/** What must be said beside an output. A fault means that it would not work. */
export class Remarks {
  readonly notes = new Set<string>()
  readonly faults = new Set<string>()

  note(server: string, text: string): void {
    this.notes.add(server ? `${server}: ${text}` : text)
  }

  fault(server: string, text: string): void {
    this.faults.add(server ? `${server}: ${text}` : text)
  }

  leftOut(server: string, fields: string[]): void {
    if (fields.length === 0) return
    this.note(
      server,
      t('Left out, as this format has no place for it: {fields}.', { fields: fields.join(', ') }),
    )
  }
}
