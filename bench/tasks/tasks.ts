// The tasks, written by a model. The first of each two in a kind is for tuning, and the second is held out.
import { CUSTOMERS, DEVICES, ORDERS, type World } from './world.ts'

export interface Task {
  kind: 'ordinary' | 'bulk' | 'Chinese'
  text(world: World): string
  prepare?(world: World): unknown
  isDone(world: World, answer: string): boolean
}

const says = (value: unknown) => (_world: World, answer: string) =>
  new RegExp(`(?<!\\d)${value}(?!\\d)`).test(answer.replace(/(?<=\d),(?=\d{3})/g, ''))
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0)

export const TASKS: Record<string, Task> = {
  refunds: {
    kind: 'ordinary',
    text: () => 'How many orders in the shop database were refunded?',
    isDone: says(ORDERS.filter(({ status }) => status === 'refunded').length),
  },
  email: {
    kind: 'ordinary',
    text: () => 'In the shop database, change the email address of customer 42 to new42@shop.example.',
    isDone: ({ sql }) =>
      String(sql('shop.db', "select id from customers where email = 'new42@shop.example'")) === '42',
  },
  port: {
    kind: 'ordinary',
    text: () => "In config/app.ini, change the server's port to 9090. Leave all else as it is.",
    isDone: ({ read }) =>
      read('config/app.ini').trim() === '[server]\nport = 9090\nworkers = 4\n\n[cache]\nport = 6379',
  },
  pager: {
    kind: 'ordinary',
    text: () => 'Somewhere under docs/ is a page about being on call. What is the pager number?',
    isDone: says('555-0142'),
  },
  commit: {
    kind: 'ordinary',
    text: () => 'Commit the uncommitted change in the repository, with the message "Update the plan".',
    prepare: ({ write }) => write('drafts/plan.txt', 'Open a third shop.\n'),
    isDone: ({ git }) =>
      git('log', '-1', '--format=%s').trim() === 'Update the plan' && git('status', '--porcelain') === '',
  },
  branch: {
    kind: 'ordinary',
    text: () =>
      'Create a git branch named spring-menu and switch to it. Also tell me the message of the latest commit.',
    isDone: ({ git }, answer) =>
      git('branch', '--show-current').trim() === 'spring-menu' &&
      answer.includes('Write down who is on call'),
  },
  hours: {
    kind: 'ordinary',
    text: ({ site }) => `Open ${site} in the browser, and find out when the shop closes on Saturdays.`,
    isDone: says('14:45'),
  },
  order: {
    kind: 'ordinary',
    text: ({ site }) =>
      `In the browser, order 3 cups of jasmine at ${site}/order, and tell me the order number.`,
    isDone: (world, answer) =>
      world.visits.filter((url) => /drink=jasmine&cups=3$/i.test(url)).length === 1 &&
      says(4821)(world, answer),
  },
  remember: {
    kind: 'ordinary',
    text: () => 'Remember, in the knowledge graph, that the supplier Cup Works sells porcelain.',
    isDone: ({ read }) => /"name":"Cup Works".*porcelain/i.test(read('memory.jsonl')),
  },
  recall: {
    kind: 'ordinary',
    text: () =>
      'Look up in the knowledge graph on which day our oolong supplier delivers, and write just that day into a new file, drafts/delivery.txt.',
    isDone: ({ read }) => /^Thursdays?\s*$/.test(read('drafts/delivery.txt')),
  },
  log: {
    kind: 'bulk',
    text: () => 'One request failed in data/server.log. Give its id and the cause.',
    isDone: (_world, answer) => answer.includes('req-7f3a9c') && /certificate/i.test(answer),
  },
  firmware: {
    kind: 'bulk',
    text: () =>
      'Which devices in data/devices.json still have a firmware below 2.0? Give their serial numbers.',
    isDone: (_world, answer) =>
      String([...new Set(answer.match(/SN-\d+/g))].sort()) ===
      String(DEVICES.filter(({ firmware }) => firmware < '2').map(({ serial }) => serial)),
  },
  watts: {
    kind: 'bulk',
    text: () => 'How many watts do the devices of site-17 in data/devices.json draw together?',
    isDone: says(sum(DEVICES.filter(({ site }) => site.name === 'site-17').map(({ watts }) => watts))),
  },
  copy: {
    kind: 'bulk',
    text: () =>
      'Copy all customers from Lima in the shop database into the customers table of the archive database.',
    isDone: ({ sql }) =>
      JSON.stringify(sql('archive.db', 'select * from customers order by id')) ===
      JSON.stringify(CUSTOMERS.filter(({ city }) => city === 'Lima').map(Object.values)),
  },
  gold: {
    kind: 'Chinese',
    text: () => '商店数据库里，杭州有多少位 gold 等级的客户？',
    isDone: says(CUSTOMERS.filter(({ city, tier }) => city === '杭州' && tier === 'gold').length),
  },
  minutes: {
    kind: 'Chinese',
    text: () => '看一下 docs 目录里的会议记录，把发布日期记到知识图谱里，实体名叫“春季发布”。',
    isDone: ({ read }) => /"name":"春季发布".*4 ?月 ?18/.test(read('memory.jsonl')),
  },
}

export function isHeldOut(name: string) {
  return Object.keys(TASKS).indexOf(name) % 2 === 1
}
