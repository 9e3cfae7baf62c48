// The sandbox's thread. Each script gets an instance of QuickJS of its own, which can reach nothing but `Host`.
import { type MessagePort, parentPort, receiveMessageOnPort } from 'node:worker_threads'
import variant from '@jitl/quickjs-wasmfile-release-sync'
import wasm from '@jitl/quickjs-wasmfile-release-sync/wasm'
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
  type SuccessOrFail,
} from 'quickjs-emscripten-core'
import { holdsLongInteger, MARK, protectDigits, restoreDigits } from '../../protocol/digits.ts'
import { type Host, setUpGuest } from './guest.ts'
import { LIMITS, MIB } from './limits.ts'
import type { Ending, FromSandbox, Reply, ToSandbox } from './messages.ts'
import { readingsOf } from './source.ts'
import { Timers } from './timers.ts'

type Run = Extract<ToSandbox, { kind: 'run' }>
type Plain = string | number | undefined

const PAGES_PER_MIB = 16
const INITIAL_MIB = 16
/** A thread that has used more is ended, which is the one sure way to give the memory back. */
const REUSABLE_MIB = 64
const STACK_BYTES = 512 * 1024
const FILE = 'script.js'
/** Counted for each line, so that a flood of empty ones ends too. */
const LOG_COST = 100
const UNCROSSABLE = /[\0\p{Surrogate}]/u

const parent = parentPort as MessagePort
const post = (message: FromSandbox): void => parent.postMessage(message)
const wasmModule = new WebAssembly.Module(wasm)
let current: Script | undefined

parent.on('message', (message: ToSandbox) => {
  if (message.kind === 'reply') current?.take(message.id, message)
  else void start(message)
})

async function start(run: Run): Promise<void> {
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MIB * PAGES_PER_MIB,
    maximum: LIMITS.memoryMib * PAGES_PER_MIB,
  })
  const quickJs = await newQuickJSWASMModuleFromVariant(
    newVariant(variant as unknown as QuickJSSyncVariant, { wasmModule, wasmMemory }),
  )
  current = new Script(quickJs.newContext(), wasmMemory, run)
  current.begin()
}

class Script {
  #take?: QuickJSHandle
  /** Its calls that have had no reply. */
  #open = 0
  readonly #timers = new Timers((id) => this.#enter(() => this.#deliver(id, {})))
  #stretches = 0
  #spentMs = 0
  #enteredAt = 0
  readonly #used = { calls: 0, arguments: 0, output: 0 }
  /** A limit that it has passed. It cannot catch that. */
  #breach?: Ending['error']
  #ending?: Ending
  #isFull = false

  constructor(
    private readonly vm: QuickJSContext,
    private readonly memory: WebAssembly.Memory,
    private readonly run: Run,
  ) {
    const grow = memory.grow.bind(memory)
    memory.grow = (pages) => {
      this.#isFull = true
      const before = grow(pages)
      this.#isFull = false
      return before
    }
    vm.runtime.setMaxStackSize(STACK_BYTES)
    vm.runtime.setInterruptHandler(() => this.#keepTime() !== undefined)
  }

  begin(): void {
    const { vm } = this
    this.#enter(() => {
      const setUp = this.#unwrap(vm.evalCode(`(${setUpGuest})`, 'guest.js'))
      const guest = this.#unwrap(vm.callFunction(setUp, vm.undefined, this.#lend(), vm.newString(MARK)))
      this.#take = vm.getProp(guest, 'take')
      const compiled = readingsOf(this.run.source).map((code) => vm.evalCode(code, FILE, { type: 'global' }))
      const body = this.#unwrap(
        compiled.find(({ error }) => !error) ?? (compiled.at(-1) as (typeof compiled)[0]),
      )
      this.#unwrap(vm.callMethod(guest, 'run', [body]))
    })
  }

  take(id: number, reply: Reply): void {
    this.#open--
    this.#enter(() => this.#deliver(id, reply))
  }

  #deliver(id: number, { error, result }: Reply): void {
    const { vm } = this
    const values = [id, error, result?.text, result?.rest].map((value) => this.#toGuest(value))
    this.#unwrap(vm.callFunction(this.#take as QuickJSHandle, vm.undefined, ...values))
    for (const value of values) value.dispose()
  }

  #enter(act: () => void): void {
    this.#enteredAt = performance.now()
    Atomics.store(this.run.stretch, 0, ++this.#stretches)
    try {
      act()
      this.#unwrap(this.vm.runtime.executePendingJobs())
    } catch (error) {
      const { name = 'Error', message = String(error), stack } = Object(error)
      this.#ending = { error: { message: `${name}: ${message}`, line: lineIn(stack) } }
    }
    this.#keepTime()
    this.#spentMs += performance.now() - this.#enteredAt
    Atomics.store(this.run.stretch, 0, 0)
    const isAsleep = !this.#ending && this.#open === 0 && this.#timers.size > 0
    if (isAsleep && !this.#timers.awaitFirst())
      this.#breach ??= { message: `its waits for timers came to over ${LIMITS.sleepMs / 1000} s` }
    if (this.#isFull && (this.#ending?.error || (!this.#ending && this.#open === 0 && !isAsleep)))
      this.#breach ??= { message: `it needed over ${LIMITS.memoryMib} MiB of memory` }
    if (this.#breach) this.#finish({ error: { line: this.#ending?.error?.line, ...this.#breach } })
    // Calls that it did not await still run, as they would in Node.
    else if (this.#ending?.error || (this.#open === 0 && !isAsleep))
      this.#finish(this.#ending ?? { error: { message: 'it awaits a promise that nothing will settle' } })
  }

  #keepTime(): Ending['error'] {
    if (this.#spentMs + performance.now() - this.#enteredAt > LIMITS.computeMs)
      this.#breach ??= {
        message: `it ran for over ${LIMITS.computeMs / 1000} s, not counting its calls. Look for an endless loop`,
      }
    return this.#breach
  }

  #finish(ending: Ending): void {
    this.#timers.clear()
    current = undefined
    post({
      kind: 'end',
      ...ending,
      isReusable: this.#open === 0 && this.memory.buffer.byteLength <= REUSABLE_MIB * MIB,
    })
  }

  #lend(): QuickJSHandle {
    const { vm } = this
    const used = this.#used
    const host: Host = {
      call: (id, name, args, stack) => {
        const line = lineIn(stack)
        if (/\d{16}/.test(args) && holdsLongInteger(JSON.parse(args)))
          throw new Error(
            'An integer in the arguments is too long for a number, and may have been rounded, so nothing ran. Write it as a BigInt, such as 9007199254740993n',
          )
        used.arguments += args.length
        this.#limit(++used.calls <= LIMITS.calls, `it made over ${LIMITS.calls} calls`, line)
        this.#limit(
          used.arguments <= LIMITS.argumentsMib * MIB,
          `its arguments came to over ${LIMITS.argumentsMib} MiB`,
          line,
        )
        this.#open++
        post({ kind: 'call', id, name, args: restoreDigits(args), line })
      },
      setTimer: (id, ms) => {
        this.#limit(this.#timers.size < LIMITS.timers, `it set over ${LIMITS.timers} timers at once`)
        this.#timers.add(id, ms)
      },
      clearTimer: (id) => this.#timers.remove(id),
      saved: (id) => {
        const { port, ready } = this.run
        Atomics.store(ready, 0, 0)
        post({ kind: 'saved', id })
        Atomics.wait(ready, 0, 0)
        const reply = receiveMessageOnPort(port)?.message as Reply
        if (reply.result) this.#deliver(0, reply)
        return reply.error
      },
      log: (text) => post({ kind: 'log', text: this.#asOutput(text) }),
      markIntegers(json) {
        // In brackets, since a number is found only inside an array or object.
        const marked = protectDigits(
          `[${json}]`,
          (number) => !/^-?\d+$/.test(number) || Number.isSafeInteger(Number(number)),
        )
        return marked.length === json.length + 2 ? undefined : marked.slice(1, -1)
      },
      end: (value, message, stack) => {
        if (this.#ending?.error) return
        this.#ending =
          message === undefined
            ? { value: value && this.#asOutput(value) }
            : { error: { message: message.slice(0, MIB), line: lineIn(stack) } }
      },
    }
    const lent = vm.newObject()
    for (const [name, act] of Object.entries(host) as [string, (...values: Plain[]) => Plain][]) {
      const take = (...handles: QuickJSHandle[]): QuickJSHandle =>
        this.#toGuest(act(...handles.map((handle) => this.#fromGuest(handle))))
      vm.setProp(lent, name, vm.newFunction(name, take))
    }
    return lent
  }

  #unwrap<Value>(result: SuccessOrFail<Value, QuickJSHandle>): Value {
    const { error } = result
    if (!error) return result.value
    const read = (name: string): Plain => this.#fromGuest(this.vm.getProp(error, name))
    throw { name: read('name'), message: read('message') ?? this.vm.dump(error), stack: read('stack') }
  }

  #asOutput(text: string): string {
    this.#used.output += text.length + LOG_COST
    this.#limit(
      this.#used.output <= LIMITS.outputMib * MIB,
      `it logged and returned over ${LIMITS.outputMib} MiB`,
    )
    return text
  }

  #limit(isWithin: boolean, message: string, line?: number): void {
    if (!isWithin) this.#breach ??= line === undefined ? { message } : { message, line }
    if (this.#breach) throw new Error(this.#breach.message)
  }

  /** Strings cross as C strings, which end at a NUL and cannot hold half a surrogate pair. Such a one crosses as JSON. */
  #toGuest(value: Plain): QuickJSHandle {
    const { vm } = this
    if (value === undefined) return vm.undefined
    if (typeof value === 'number') return vm.newNumber(value)
    if (!UNCROSSABLE.test(value)) return vm.newString(value)
    return this.#unwrap(vm.evalCode(JSON.stringify(value), 'text.js', { type: 'global' }))
  }

  #fromGuest(handle: QuickJSHandle): Plain {
    const type = this.vm.typeof(handle)
    return type === 'string'
      ? this.vm.getString(handle)
      : type === 'number'
        ? this.vm.getNumber(handle)
        : undefined
  }
}

function lineIn(stack: unknown): number | undefined {
  return Number(/script\.js:(\d+)/.exec(String(stack))?.[1]) || undefined
}
