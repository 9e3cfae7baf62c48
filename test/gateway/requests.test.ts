import { parseRequest } from '../../src/gateway/request.ts'
import { expect, test } from '../support/test.ts'

const call = (tool: string, args = {}) => ({ action: 'call', tool, args })

test.for([
  [{}, { action: 'status' }],
  [undefined, { action: 'status' }],
  [{ search: '', describe: '', tool: '', server: '', args: {} }, { action: 'status' }],
  [
    { search: 'a', describe: 'b', tool: 'c' },
    { action: 'search', query: 'a' },
  ],
  [
    { describe: 'b', instructions: 's', tool: 'c' },
    { action: 'describe', tool: 'b' },
  ],
  [
    { instructions: 's', connect: 't' },
    { action: 'instructions', server: 's' },
  ],
  [
    { connect: 't', tool: 'c' },
    { action: 'connect', server: 't' },
  ],
  [{ search: '', tool: 'c', limit: 12, offset: 0, regex: false, includeSchemas: true }, call('c')],
  [{ search: null, connect: false, tool: ' c ', args: null }, call('c')],
  [
    { search: '', server: 's' },
    { action: 'search', query: '', server: 's' },
  ],
  [
    { search: 'a', limit: '3', regex: 'true', includeSchemas: false },
    { limit: 3, regex: true, includeSchemas: false },
  ],
  [
    { describe: true, tool: 'c' },
    { action: 'describe', tool: 'c' },
  ],
  [
    { connect: true, server: 's' },
    { action: 'connect', server: 's' },
  ],
  [{ args: '{"search":"screenshot"}' }, { action: 'search', query: 'screenshot' }],
  [{ args: { tool: 'c', args: '{"a":1}' } }, call('c', { a: 1 })],
  [{ tool: 'c', args: '{"a":1}' }, call('c', { a: 1 })],
  [{ tool: 'c', arguments: { a: 1 } }, call('c', { a: 1 })],
  [{ tool: 'c', args: { search: 'data' } }, call('c', { search: 'data' })],
  [
    { tool: 'mcp', args: { search: 'a' } },
    { action: 'search', query: 'a' },
  ],
  [{ tool: 'mcp', args: { tool: 'mcp', args: { search: 'a' } } }, call('mcp', { search: 'a' })],
  [{ tool: 'mcp', server: 's', args: { search: 'a' } }, call('mcp', { search: 'a' })],
  ['{"tool":"c"}', call('c')],
])('%j is understood', ([input, request]) => {
  expect(parseRequest(input)).toMatchObject(request as object)
})

test.for([
  [{ args: { path: 'a' } }, '"args" came without "tool"'],
  [{ args: { search: 'a', tool: 'b' } }, '"args" came without "tool"'],
  [{ args: { search: 'a', path: 'b' } }, '"args" came without "tool"'],
  [{ args: 'screenshot' }, '"args" must be a JSON object'],
  [{ tool: 'c', args: [1] }, '"args" must be a JSON object'],
  [{ tool: 'c', args: '{"a":' }, '"args" must be a JSON object'],
  [{ tool: 'c', path: 'a' }, 'Put the tool\'s arguments inside "args"'],
  [{ tool: 'c', args: { a: 1 }, arguments: { a: 2 } }, 'Use "args" alone'],
  [{ tool: 'c', limit: 5 }, 'inside "args"'],
  [{ tool: 'c', args: { a: 1 }, status: 'closed' }, 'inside "args"'],
  [{ query: 'a' }, '"query" is not a parameter of mcp'],
  [{ tool: { name: 'c' } }, '"tool" must be a string'],
  [{ search: 'a', limit: 'many' }, '"limit" must be a number'],
  [{ connect: true }, '"connect" takes the name of a server'],
])('%j is refused with the right shape', ([input, message]) => {
  expect(() => parseRequest(input)).toThrow(message as string)
})
