/** Stands in for the one use that `Secrets` makes of Node's `Buffer`: mending lone surrogates. */
export const Buffer = { from: (text: string): string => text.toWellFormed() }
