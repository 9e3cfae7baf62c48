import { FORMATS } from '../../clients/formats/index.ts'
import type { ClientName } from '../../clients/names.ts'
import { type Text, t } from '../../dashboard/language.ts'
import { isClient, type Target } from '../model/output.ts'

const OURS: Record<Exclude<Target, ClientName>, [title: Text, file: string, place: Text]> = {
  row: [
    'DSH: the mcp-lazy row',
    'cordis.patch.yml',
    'Put it in $DSH_HOME/profiles/NAME/cordis.patch.yml. If that has an mcp-lazy row, add these servers to its list: a second row would replace the first.',
  ],
  config: [
    'The lazy-mcp config file',
    'config.yml',
    'Put it in the config.yml that lazy-mcp --help names, or pass it with --config.',
  ],
  'native-patch': [
    'DSH: native rows, as a patch',
    'cordis.patch.yml',
    'Add it to $DSH_HOME/profiles/NAME/cordis.patch.yml, or pass it with --patch.',
  ],
  'native-rows': [
    'DSH: native rows, for cordis.yml',
    'cordis.yml',
    'Add these rows to the list in your own cordis.yml. For a profile, choose the patch.',
  ],
}

export const TARGETS = [...Object.keys(OURS), ...Object.keys(FORMATS)] as Target[]

/** What an output is called, the name to download it under, and where it belongs. */
export function describeTarget(target: Target): { title: string; file: string; place: string } {
  if (!isClient(target)) {
    const [title, file, place] = OURS[target]
    return { title: t(title), file, place: t(place) }
  }
  const { title: client, key, usualFile: file } = FORMATS[target]
  return {
    title: t('{client}, wrapped', { client }),
    file: file.replace(/^.*\/\.?/, ''),
    place: t('Merge it into {key} in {file}, and restart {client}.', { key, file, client }),
  }
}
