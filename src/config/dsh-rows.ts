// Apart from dsh-profile.ts, which loads a YAML parser.

export const ROW_ID = 'mcp-lazy'
export const NATIVE_CLIENT = '@deepseek-ai/dsh-mcp-client'
