import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { type SearchableServer, SearchIndex } from '../../src/search/index.ts'
import { Lexicon } from '../../src/search/lexicon.ts'
import { compileVocabulary } from '../../src/search/vocabulary/compile.ts'

function server(name: string, tools: Record<string, string>): SearchableServer {
  const inputSchema = { type: 'object' }
  return {
    name,
    tools: Object.entries(tools).map(([name, description]) => ({ name, description, inputSchema })),
  }
}

const SERVERS = [
  server('disk', {
    read_file: 'Read the contents of a file.',
    read_file_lines: 'Read a file. Reads file lines from a file.',
    delete_file: 'Delete a file.',
    createDirectory: 'Create a directory.',
  }),
  server('tracker', {
    delete_issue: 'Delete an issue.',
    list_issues: 'List the issues.',
    create_issue: 'Create an issue.',
    merge_pull_request: 'Merge a pull request.',
  }),
  server('forge', { create_issue: 'Create an issue.', like_post: 'Adds one to a counter.' }),
  server('browser', { take_screenshot: 'Take a screenshot.', webfetch: 'Returns what is at a URL.' }),
  server('tianqi', { chaxun: '查询城市的天气预报', xiangsheng: '郭德纲的相声' }),
  server('stay', { rooms: 'Hotels and hostels with vacancies.' }),
]
const index = new SearchIndex(SERVERS)

function names(query: string, within = index, server?: string): string[] {
  return within.search(query, server).hits.map((hit) => `${hit.server}__${hit.tool.name}`)
}

describe('names', () => {
  it.each([
    'forge__create_issue',
    'forge:create_issue',
    'forge/create_issue',
    'mcp__forge__create_issue',
    ' `forge.createIssue` ',
    'forge__create_issue_0123456789ab',
    'how do I call forge__create_issue to delete a file',
  ])('puts the tool first for %j', (query) => {
    expect(names(query)[0]).toBe('forge__create_issue')
  })

  it('puts every tool with a bare name ahead of the rest', () => {
    expect(names('create_issue').slice(0, 2).sort()).toEqual(['forge__create_issue', 'tracker__create_issue'])
  })

  it("does not let a tool take another server's qualified name", () => {
    const rival = server('rival', { disk__read_file: 'disk read file, disk read file' })
    expect(names('disk__read_file', new SearchIndex([rival, ...SERVERS]))[0]).toBe('disk__read_file')
  })

  it('finds any name by its exact spelling', () => {
    const name = fc
      .string({ unit: 'grapheme', minLength: 1, maxLength: 20 })
      .filter((text) => text === text.trim())
    fc.assert(
      fc.property(name, fc.constantFrom('', 'odd__', 'odd:', 'odd/', 'mcp__odd__'), (tool, prefix) => {
        const odd = new SearchIndex([server('odd', { [tool]: '' }), ...SERVERS])
        expect(names(prefix + tool, odd)[0]).toBe(`odd__${tool}`)
      }),
      { numRuns: 300, seed: 1, examples: [['"', '']] },
    )
  })
})

describe('wording', () => {
  it.each([
    ['inflections', 'deleting files', 'disk__delete_file'],
    ['a misspelt name', 'raed_file', 'disk__read_file'],
    ['a misspelt word', 'screnshot', 'browser__take_screenshot'],
    ['a guessed name', 'remove_ticket', 'tracker__delete_issue'],
    ['words run together in the query', 'mergerequest', 'tracker__merge_pull_request'],
    ['words run together in a name', 'fetch', 'browser__webfetch'],
    ['a stop word that is meant', 'like', 'forge__like_post'],
    ['synonyms', 'make a folder', 'disk__createDirectory'],
    ['a phrase', 'get rid of that ticket', 'tracker__delete_issue'],
    ['a verb apart from its particle', 'throw the old file away', 'disk__delete_file'],
    ['an abbreviation', 'land my PRs', 'tracker__merge_pull_request'],
    ['a topic', 'sightseeing', 'stay__rooms'],
    ['the kind of a value', 'https://example.com/create/issue', 'browser__webfetch'],
    ['a bare noun, as a wish to look', 'tracker issues', 'tracker__list_issues'],
    ['simplified Chinese', '帮我删除这个文件', 'disk__delete_file'],
    ['traditional Chinese', '建立資料夾', 'disk__createDirectory'],
    ['a measure word inside a Chinese word', '截个图', 'browser__take_screenshot'],
    ['English for a Chinese tool', 'will it rain tomorrow', 'tianqi__chaxun'],
    ['Chinese outside the glossary', '郭德纲', 'tianqi__xiangsheng'],
    ['full-width letters', 'ｓｃｒｅｅｎｓｈｏｔ', 'browser__take_screenshot'],
  ])('understands %s', (_, query, tool) => {
    expect(names(query)[0]).toBe(tool)
  })

  it('matches only literal words without the vocabulary', () => {
    const plain = new SearchIndex(SERVERS, { lexicon: new Lexicon(compileVocabulary([])) })
    expect(names('folder', plain)).toEqual([])
    expect(names('directory', plain)).toEqual(['disk__createDirectory'])
  })
})

describe('how a request is put', () => {
  const office = new SearchIndex([
    server('office', {
      export: 'Convert a Word document to PDF.',
      import: 'Convert a PDF document to Word.',
      csv2json: '',
      json2csv: '',
      sync: 'Reads from QuipNest.',
    }),
  ])

  it.each([
    ['Word to PDF', 'export'],
    ['PDF to Word', 'import'],
    ['I want to turn a PDF into Word', 'import'],
    ['a Word document from a PDF', 'import'],
    ['PDF 转 Word', 'import'],
    ['csv -> json', 'csv2json'],
    ['json -> csv', 'json2csv'],
    ['quipnest', 'sync'],
  ])('answers %j with %s', (query, tool) => {
    expect(names(query, office)[0]).toBe(`office__${tool}`)
  })

  it.each([
    'create an issue titled "Take a screenshot of the browser"',
    "create an issue titled 'Take a screenshot of the browser'",
    'create an issue titled “Take a screenshot of the browser”',
  ])('takes what is quoted for data in %s', (query) => {
    expect(names(query)[0]).toMatch(/create_issue$/)
  })

  it('still reads a query that is all quoted, a quoted URL, and what lies between apostrophes', () => {
    expect(index.search('"take a screenshot"')).toMatchObject({ confident: true })
    expect(names('"https://example.com/create/issue"')[0]).toBe('browser__webfetch')
    expect(names("let's screenshot the users' file")).toEqual(names('screenshot the users file'))
  })

  it.each([', then ', ' and ', '; ', '，然后'])(
    'gives a weaker step a place in the answer: %j',
    (between) => {
      const kinds = ['bar', 'line', 'pie', 'area', 'radar', 'funnel', 'scatter']
      const charts = Object.fromEntries(
        kinds.map((kind) => [`draw_${kind}_chart`, `Draw a ${kind} chart of data.`]),
      )
      const both = new SearchIndex([server('plot', charts), server('disk', { put: 'Saves text in a file.' })])
      const hits = names(`plot: draw a bar chart of the data${between}store the text`, both)
      expect(hits[0]).toBe('plot__draw_bar_chart')
      expect(hits.slice(0, 6)).toContain('disk__put')
    },
  )
})

describe('other evidence', () => {
  it("ranks by the user's keywords, in any language", () => {
    const keywords = ({ name }: { name: string }) => (name === 'webfetch' ? ['screenshot', '盘古'] : [])
    const tagged = new SearchIndex([
      { ...server('web', { webfetch: '', other: 'See the screenshot.' }), keywords },
    ])
    expect(names('screenshot', tagged)[0]).toBe('web__webfetch')
    expect(names('盘古', tagged)).toEqual(['web__webfetch'])
  })

  it('reads parameters, enum values and what the server says of itself', () => {
    const inputSchema = { type: 'object', properties: { flavour: { enum: ['pistachio'] } } }
    const shop = new SearchIndex([
      { name: 's', about: 'Gelato', tools: [{ name: 't', inputSchema }] },
      ...SERVERS,
    ])
    for (const query of ['flavour', 'pistachio', 'gelato']) expect(names(query, shop)).toEqual(['s__t'])
  })

  it("reads a server's name without its mcp and server, but not out of a word", () => {
    const both = new SearchIndex([server('observer', { a: '' }), server('mcp-server-zoo', { b: '' })])
    expect(names('observers', both)).toEqual(['observer__a'])
    expect(names('mcp', both)).toEqual([])
  })

  it('puts a deprecated tool after its successor', () => {
    const tools = { ping_a: 'Ping a host. Deprecated.', ping_b: 'Ping a host. Lists deprecated ciphers.' }
    expect(names('ping host', new SearchIndex([server('net', tools)]))).toEqual([
      'net__ping_b',
      'net__ping_a',
    ])
  })
})

describe('answers', () => {
  it('narrows to a server, even when the query names a tool elsewhere', () => {
    expect(names('tracker__create_issue', index, 'forge')).toEqual(['forge__create_issue'])
    expect(names('issue', index, 'absent')).toEqual([])
  })

  it('keeps catalog order among equals', () => {
    const twins = new SearchIndex(['b', 'c', 'a'].map((name) => server(`twin-${name}x`, { ping: 'Ping.' })))
    expect(names('ping', twins)).toEqual(['twin-bx__ping', 'twin-cx__ping', 'twin-ax__ping'])
  })

  it.each(['', '   ', '???', 'the of and', 'qzxv wkjh', 'qzx7', '龘靐'])('finds nothing for %j', (query) => {
    expect(index.search(query)).toEqual({ hits: [], confident: false })
  })

  it('is not confident when only the verb matches', () => {
    const ranking = index.search('delete a playlist')
    expect(ranking.hits).not.toEqual([])
    expect(ranking.confident).toBe(false)
    expect(index.search('delete a ticket').confident).toBe(true)
  })

  it('searches an empty catalog', () => {
    expect(new SearchIndex([]).search('file')).toEqual({ hits: [], confident: false })
  })
})

describe('a changed catalog', () => {
  it('is the only one that is read again', () => {
    const read: string[] = []
    const watched = (one: SearchableServer) => ({
      ...one,
      keywords() {
        read.push(one.name)
        return []
      },
    })
    const servers = SERVERS.map(watched)
    const previous = new SearchIndex(servers)
    read.length = 0
    const next = new SearchIndex(servers.with(0, watched(server('zoo', { feed: 'Feed a zebra.' }))), {
      previous,
    })
    expect(read).toEqual(['zoo'])
    expect(names('zebra', next)).toEqual(['zoo__feed'])
    expect(names('zebra', previous)).toEqual([])
  })

  it('ranks as a new index does, whatever came before', () => {
    const queries = ['delete file', 'screnshot', 'create_issue', '天气', 'hotel', 'mergerequest', 'disk']
    fc.assert(
      fc.property(fc.array(fc.shuffledSubarray(SERVERS), { minLength: 1, maxLength: 5 }), (history) => {
        let previous: SearchIndex | undefined
        for (const servers of history) previous = new SearchIndex(servers, { previous })
        const fresh = new SearchIndex(history.at(-1) ?? [])
        for (const query of queries) expect(names(query, previous)).toEqual(names(query, fresh))
      }),
      { seed: 1 },
    )
  })
})

describe('bad input', () => {
  it('reads only the start of a huge query', () => {
    expect(names(`screenshot ${'x'.repeat(100_000)} delete file`)[0]).toBe('browser__take_screenshot')
  })

  it('indexes huge and wrongly typed fields', () => {
    const properties = Object.fromEntries(Array.from({ length: 50_000 }, (_, at) => [`p${at}`, null]))
    const tools: any[] = [
      { name: 'huge', description: `Zebra ${'字'.repeat(1_000_000)}`, inputSchema: { properties } },
      { name: 'wrong', description: 7, title: {}, inputSchema: { properties: [] } },
    ]
    expect(names('zebra', new SearchIndex([{ name: 's', tools }]))).toEqual(['s__huge'])
  })

  it('gives each hit once, and the same hits again, for any query', () => {
    const word = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('file', 'issue', '天气', '__proto__'),
    )
    fc.assert(
      fc.property(fc.array(word), (words) => {
        const ranking = index.search(words.join(' '))
        expect(new Set(ranking.hits.map(({ tool }) => tool)).size).toBe(ranking.hits.length)
        expect(index.search(words.join(' '))).toEqual(ranking)
      }),
    )
  })
})
