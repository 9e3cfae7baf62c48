/** The weights of the ranking. docs/search.md says how they were chosen. */
export const WEIGHTS = {
  // How much one occurrence counts in each field of a tool.
  name: 2,
  keywords: 4,
  serverName: 2,
  firstSentence: 2,
  description: 0.4,
  parameters: 0.3,
  serverText: 0.3,

  // BM25's k1 and b.
  saturation: 1.4,
  lengthPenalty: 0.35,
  /** An exponent on rarity. Below 1, two ordinary words outweigh one odd one. */
  rarity: 0.8,

  // How far another term can stand in for one in the query.
  synonym: 0.75,
  implied: 0.55,
  narrower: 0.3,
  sibling: 0.15,
  /** This and `related` are factors on `synonym` or `implied`. */
  translation: 1.25,
  related: 0.45,
  ambiguity: 0.15,
  misspelt: 0.7,
  prefix: 0.35,

  // How much a part of the query counts.
  weakWord: 0.5,
  /** A stop word that can also be meant, such as "like" or "where". */
  stopWord: 0.15,
  insidePhrase: 0.6,
  literal: 0.4,
  unlisted: 0.7,

  // Evidence beyond the best match for each part of the query.
  furtherMatches: 0.3,
  nameCoverage: 0.5,
  serverEvidence: 0.15,
  namedServer: 1.6,
  topic: 0.5,
  sameTopic: 0.7,
  deprecated: 0.6,
  unaskedChange: 0.92,
  unaskedDestruction: 0.7,
  reversed: 0.6,
}
