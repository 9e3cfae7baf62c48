import { stemOf } from './stem.ts'

/** Skipped inside a phrase, so that "take a picture" is "take picture". */
export const FILLERS: ReadonlySet<string> = stems(`
  a an the my your our their his her its this that these those some any it them me us s please`)

/** Words that say nothing about a tool, unless they are part of a phrase. */
export const STOP_WORDS: ReadonlySet<string> = stems(`
  i you we he she they him mine yours am is are was were be been being do does did doing have has had having
  can could will would shall should may might must and or but if then else so than as of to in on at by for
  from with without into onto about over under up down out off through via per there here what which who whom
  whose when where why how not no nor too very just also only both each either such own same other another
  m t d ll ve re don doesn didn isn aren haven won etc eg ie e g hi hello hey thanks thank kindly really
  want need like help let able wondering because while during upon within whether something anything
  的 了 吗 呢 吧 啊 呀 我 你 他 她 它 们 请 帮 把 被 给 和 与 及 或 在 是 有 这 那 个 些 一 下 上 里 中 到 从 对 为 并 就 都 也
  张 条 份 要 想 能 会 用 将 以 等 其 该 某 地 得 着 过 让 向 来 去 再 还 很 不 之 所 于 后 前 时
  我们 帮我 帮忙 请问 一下 一个 一些 一份 一张 一条 这个 那个 这些 可以 能否 需要 想要 如何 怎么 怎样 怎么样 什么 哪个
  进行 通过 根据 使用 用于 以及 或者 然后 并且 关于 是否 如果 里面 上面 下面 包括 包含 提供 对应 其中 已经`)

/** Common in any request. A small catalog cannot show that they are, so they count for less. */
export const WEAK_WORDS: ReadonlySet<string> = stems(`
  use provide give know try look make take go come see tell keep put say way thing lot bit kind sort good great
  best well better new more most much many few various different specific specifically particular certain
  possible relevant appropriate suitable detailed comprehensive accurate reliable useful helpful interesting
  interested curious assist assistance information including include based regarding related available
  currently recently actually especially additionally also sure ensure easy easily quick quickly simple
  important necessary given following using tool plugin app first next last one two three some all every
  after before between around still now today again back even ever already always appreciate love hope
  prefer preferably consider offer allow option feature someone people time find get show check top`)

/** Can stand apart from their verb: "throw the file away". */
export const PARTICLES: ReadonlySet<string> = stems('up down out off away back on in over together')

function stems(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/).map(stemOf))
}
