import type { Corpus, Posting } from './corpus.ts'
import type { Part } from './query.ts'
import { WEIGHTS } from './weights.ts'

/** What the words of a query say about each tool and each server. */
export interface Matches {
  tools: Float32Array
  servers: Float32Array
  /** By term id: how surely the query asks for that term. */
  asked: Float32Array
}

interface Reading {
  posting: Posting
  trust: number
}

/** BM25, except that each part of the query scores once for a tool, by its best reading. */
export function matchParts(corpus: Corpus, parts: readonly Part[]): Matches {
  const matches: Matches = {
    tools: new Float32Array(corpus.entries.length),
    servers: new Float32Array(corpus.serverCount),
    asked: new Float32Array(corpus.termCount),
  }
  const readingsOfParts = parts.map((part) => readingsIn(corpus, part))
  const claims = totalTrust(readingsOfParts)
  const best = new Float32Array(corpus.entries.length)
  const sum = new Float32Array(corpus.entries.length)
  const touched = new Int32Array(corpus.entries.length)
  parts.forEach((part, at) => {
    const readings = readingsOfParts[at] ?? []
    // A rare synonym of a common word is no better evidence than the word.
    const spread = readings.reduce(
      (total, { posting, trust }) => total + posting.tools.length * trust ** 2,
      0,
    )
    let touchedCount = 0
    for (const { posting, trust } of readings) {
      const { id, tools, impacts } = posting
      const rarity = corpus.rarity(Math.max(tools.length, spread)) ** WEIGHTS.rarity
      // Five cities in a query are not five reasons for a tool that says "city".
      const shared = trust === 1 ? 1 : Math.max(1, claims.get(id) ?? 1) ** -0.5
      const value = part.weight * trust * shared * rarity
      matches.asked[id] = Math.max(matches.asked[id] ?? 0, trust)
      for (let position = 0; position < tools.length; position++) {
        const tool = tools[position] ?? 0
        const score = value * (impacts[position] ?? 0)
        const before = sum[tool] ?? 0
        if (before === 0 && score > 0) touched[touchedCount++] = tool
        sum[tool] = before + score
        if (score > (best[tool] ?? 0)) best[tool] = score
      }
    }
    const bestOfServer = new Float32Array(matches.servers.length)
    for (let position = 0; position < touchedCount; position++) {
      const tool = touched[position] ?? 0
      const top = best[tool] ?? 0
      const further = Math.min(2 * top, (sum[tool] ?? 0) - top)
      matches.tools[tool] = (matches.tools[tool] ?? 0) + top + WEIGHTS.furtherMatches * further
      const server = corpus.serverIds[tool] ?? 0
      if (top > (bestOfServer[server] ?? 0)) bestOfServer[server] = top
      best[tool] = 0
      sum[tool] = 0
    }
    bestOfServer.forEach((score, server) => {
      matches.servers[server] = (matches.servers[server] ?? 0) + score
    })
  })
  return matches
}

function readingsIn(corpus: Corpus, part: Part): Reading[] {
  const readings: Reading[] = []
  for (const [term, trust] of part.readings) {
    const posting = corpus.posting(term)
    if (posting) readings.push({ posting, trust })
  }
  return readings
}

function totalTrust(readingsOfParts: readonly Reading[][]): Map<number, number> {
  const totals = new Map<number, number>()
  for (const { posting, trust } of readingsOfParts.flat()) {
    totals.set(posting.id, (totals.get(posting.id) ?? 0) + trust)
  }
  return totals
}
