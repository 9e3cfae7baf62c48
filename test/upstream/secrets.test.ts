import { expect, test } from 'vitest'
import { secretsOf } from '../../src/transport/environment.ts'

const secretsWith = (inherited: Record<string, string>, args: string[] = []) =>
  secretsOf({ transport: 'stdio', command: 'server', args, env: {}, envFrom: {} } as any, inherited)

test.for([
  [{ SSH_PASSPHRASE: 'open-sesame' }, []],
  [{ MYSQL_PWD: 'open-sesame' }, []],
  [{ DATABASE: 'Server=db;User Id=sa;Password=open-sesame;Encrypt=true' }, []],
  [{}, ['--passphrase', 'open-sesame']],
  [{}, ['--db-pwd=open-sesame']],
  [{}, ['Driver=SQL;Uid=sa; Pwd=open-sesame']],
  [{}, ['host=db user=me password=open-sesame dbname=shop']],
] as const)('the password in %j %j is hidden', ([inherited, args]) => {
  expect(secretsWith(inherited, [...args]).maskCertain('refused open-sesame')).toMatch(
    /^refused \[hidden .+\]$/,
  )
})

test('a working directory is no password', () => {
  const secrets = secretsWith({ PWD: 'C:/the/project', OLDPWD: '/the/project', START_PWD: '/the/project' }, [
    'cd ..; PWD=/the/project server',
  ])
  expect(secrets.mask('no C:/the/project')).toBe('no C:/the/project')
})

test('a secret is hidden as a form spells it', () => {
  const token = "it's (open)~sesame!"
  const form = String(new URLSearchParams({ token }))
  expect(secretsWith({ API_TOKEN: token }).mask(form)).toBe('token=[hidden API_TOKEN]')
})

test('a folder in a setting stays readable, and a word is hidden only where it stands alone', () => {
  const env = { ROOT: '/srv/shop', DATABASE: 'inventory', BLOB: '/9aZ+kQ3x8/Tb==', OTHER: '/9aZkQ3x8Tb' }
  const args = ['postgresql://me:postgres@db']
  const secrets = secretsOf({ transport: 'stdio', command: 'server', args, env, envFrom: {} } as any, {})
  const kept = 'not in /srv/shop: inventory_items, old_inventory, postgres_explain, postgresql://'
  expect(secrets.mask(kept)).toBe(kept)
  expect(secrets.mask(`me:postgres@db %20inventory. ${env.BLOB} ${env.OTHER}`)).toBe(
    'me:[hidden argument password]@db %20[hidden DATABASE]. [hidden BLOB] [hidden OTHER]',
  )
})
