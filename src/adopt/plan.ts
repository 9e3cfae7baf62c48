import { type Draft, Drafts } from '../config-edit/draft.ts'
import { type Adoption, readRecord, type Step } from './undo/record.ts'

export interface AdoptOptions {
  client?: string
  file?: string
  /** Empty or absent for all. */
  server?: string[]
  write?: boolean
  undo?: boolean
  gateway?: boolean
  config?: string
  profile?: string
  dshHome?: string
  /** Set when DSH itself asks: the words that start it, or none if PATH must tell. */
  dshCommand?: string[]
}

export interface Subject {
  client: string
  server: string
  file: string
}

/** What becomes of one server. */
export interface Outcome extends Subject {
  action: 'wrapped' | 'moved' | 'repaired' | 'restored' | 'skipped'
  /** A fixed word for programs. */
  reason?: string
  detail?: string
  /** Whether this skip fails the run. */
  blocks?: boolean
  /** A DSH row's id. */
  id?: string
  /** The files that it moves to. */
  to?: string[]
}

/** Why a server is left alone. */
export type Excuse = [reason: string, detail: string, blocks?: boolean]

/** What one run would do. The planners fill it in, and nothing is written until it is committed. */
export class Plan {
  readonly drafts = new Drafts()
  readonly stored = readRecord()
  readonly outcomes: Outcome[] = []
  readonly adoptions: Adoption[] = []
  readonly undone = new Set<Adoption>()
  /** Steps that several adoptions rest on, such as making the list that they are added to. */
  readonly shared: Step[] = []
  readonly warnings = new Set<string>()
  /** Commands that the user still has to run. */
  readonly commands = new Set<string>()
  readonly seenServers = new Set<string>()
  /** Each throws if the written files are wrong. */
  readonly checks: (() => Promise<void>)[] = []
  /** Whether an entry starts us by `lastingLauncher`, whose copy of the program must then be up to date. */
  usesLauncher = false

  constructor(readonly options: AdoptOptions) {}

  wants(server: string): boolean {
    this.seenServers.add(server)
    return !this.options.server?.length || this.options.server.includes(server)
  }

  /** A run that was killed and repeated has recorded a server twice. It is reported once. */
  report(outcome: Outcome): void {
    const isTwin = ({ server, file, action }: Outcome): boolean =>
      action === outcome.action && server === outcome.server && file === outcome.file
    const isUndone = outcome.action === 'restored' || outcome.reason === 'withdrawn'
    if (!isUndone || !this.outcomes.some(isTwin)) this.outcomes.push(outcome)
  }

  skip(subject: Subject, reason: string, detail: string, blocks = false): void {
    this.report({ ...subject, action: 'skipped', reason, detail, blocks })
  }

  /** The last step is the one that takes the server from its old place. */
  adopt(outcome: Outcome, steps: Step[], dsh?: Adoption['dsh']): void {
    const { client, server, file } = outcome
    this.report(outcome)
    this.adoptions.push({ client, server, file, dsh, steps })
  }

  /** The adoptions that stand once this run is done. */
  remaining(): Adoption[] {
    return [...this.stored.record.adoptions.filter((one) => !this.undone.has(one)), ...this.adoptions]
  }

  /** The files that those adoptions changed. */
  filesInUse(): Set<string> {
    return new Set(this.remaining().flatMap(({ steps }) => steps.map(({ file }) => file)))
  }

  /** The files whose shared steps are still needed. */
  filesWithMoves(): Set<string> {
    return new Set(
      this.remaining().flatMap(({ steps }) => steps.flatMap(({ op, file }) => (op === 'wrap' ? [] : file))),
    )
  }

  /** In the order of writing: a server reaches its new place before it leaves the old one. */
  changedDrafts(): Draft[] {
    const origins = new Set(
      [...this.adoptions, ...this.undone].flatMap(({ steps }) => {
        const origin = steps.at(-1)?.file
        return steps.some(({ file }) => file !== origin) ? [origin] : []
      }),
    )
    const rank = ({ file }: Draft): number => Number(origins.has(file) !== Boolean(this.options.undo))
    return this.drafts
      .all()
      .filter((draft) => draft.isChanged)
      .sort((a, b) => rank(a) - rank(b))
  }
}
