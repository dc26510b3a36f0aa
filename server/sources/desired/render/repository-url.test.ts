import { expect, it } from 'vitest';
import { repositoryOf } from './repository-url';

it.each([
  'https://github.com/Acme/fleet',
  'https://github.com/acme/fleet.git/',
  'https://x-access-token:hunter2@github.com/acme/fleet.git',
  'ssh://git@github.com/acme/fleet',
  'ssh://git@ssh.github.com:443/acme/fleet.git',
  'git@github.com:acme/fleet.git',
  'github.com:acme/fleet',
])('knows %s for the same repository', (url) => {
  expect(repositoryOf(url)).toBe('github.com/acme/fleet');
});

it("joins Azure's two addresses, and keeps other repositories apart", () => {
  expect(repositoryOf('git@ssh.dev.azure.com:v3/acme/ops/fleet')).toBe(
    repositoryOf('https://acme@dev.azure.com/acme/ops/_git/fleet'),
  );
  expect(repositoryOf('https://github.com/acme/fleet-apps')).not.toBe(repositoryOf('https://github.com/acme/fleet'));
});
