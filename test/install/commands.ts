import manifest from '../../package.json' with { type: 'json' }

// The docs' commands that need a registry. test/docs holds the docs to these words, and test/install runs them.

export const TARBALL = `${manifest.name}-${manifest.version}.tgz`
export const IN_CHECKOUT = 'npm ci && npm pack'
export const FROM_GIT = 'npm pack GIT_URL'
