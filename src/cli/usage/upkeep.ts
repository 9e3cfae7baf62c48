import type { Command } from 'commander'
import { cacheFolder } from '../../support/folders.ts'
import { logToStderr, PRODUCT } from '../../support/product.ts'
import { plural } from '../../support/text.ts'
import { addCommand } from '../command.ts'

export function defineUpkeep(program: Command): void {
  addCommand(program, 'clear-cache', 'Forget every catalog', ['clear-cache']).action(async () => {
    const count = (await import('../../catalog/record.ts')).clearCache(cacheFolder())
    logToStderr(`cache cleared: removed ${plural(count, 'catalog')} from ${cacheFolder()}`)
  })
  addCommand(program, 'version', 'Print the version', ['version']).action(() => {
    console.log(`${PRODUCT.name} ${PRODUCT.version}`)
  })
}
