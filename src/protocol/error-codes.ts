// JSON-RPC's own.
export const PARSE_ERROR = -32_700
export const INVALID_REQUEST = -32_600
export const METHOD_NOT_FOUND = -32_601
export const INVALID_PARAMS = -32_602
export const INTERNAL_ERROR = -32_603

// The legacy era's. The first two are what the SDK's HTTP transport answers with.
export const HTTP_REFUSED = -32_000
export const SESSION_NOT_FOUND = -32_001
export const RESOURCE_NOT_FOUND = -32_002
export const URL_ELICITATION_REQUIRED = -32_042

// The modern era's.
export const HEADER_MISMATCH = -32_020
export const MISSING_CAPABILITY = -32_021
export const UNSUPPORTED_VERSION = -32_022
