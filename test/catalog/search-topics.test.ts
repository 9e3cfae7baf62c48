import { expect, it } from 'vitest'
import { serverTopic } from '../../src/search/server-topic.ts'

const tools = ['list_invoices', 'get_invoice', 'createRefund', 'acme_status'].map((name) => ({
  name,
  inputSchema: { type: 'object' },
}))

it("names the subjects of a server's tools, commonest first", () => {
  expect(serverTopic({ name: 'acme', tools })).toBe('invoices, refund, status')
})

it("starts with the server's own words, and does not repeat them", () => {
  const instructions = '# Acme\nBilling and invoices for small shops. Call login first.'
  expect(serverTopic({ name: 'acme', about: 'acme-mcp-server', instructions, tools })).toBe(
    'Billing and invoices for small shops; refund, status',
  )
})

it('passes over orders to the model', () => {
  const instructions = 'You must call login before any other tool.'
  expect(serverTopic({ name: 'acme', instructions, tools })).toBe('invoices, refund, status')
})

it('is one bounded line', () => {
  const topic = serverTopic({ name: 'acme', about: 'some\u2028long\u202e text\n'.repeat(9999), tools })
  expect(topic).toMatch(/^some long text[ -~…]+$/)
  expect(topic.length).toBeLessThanOrEqual(120)
})

it('says when there is nothing', () => {
  expect(serverTopic({ name: 'acme', tools: [] })).toBe('no tools')
})
