// Preloaded into each host. On SIGUSR2 it writes down its heap after a collection, and its open descriptors.
const { readdirSync, renameSync, writeFileSync } = require('node:fs')
require('node:v8').setFlagsFromString('--expose-gc')
const collect = require('node:vm').runInNewContext('gc')

process.on('SIGUSR2', () => {
  collect()
  collect()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  // The client decides how many connections it keeps alive.
  const connections = process.getActiveResourcesInfo().filter((kind) => kind === 'TCPSocketWrap').length
  const usage = { bytes: heapUsed + arrayBuffers, descriptors: readdirSync('/dev/fd').length - connections }
  const file = `${process.env.HOME}/usage-${process.pid}`
  writeFileSync(`${file}.part`, JSON.stringify(usage))
  renameSync(`${file}.part`, file)
})
