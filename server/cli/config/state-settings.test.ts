import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { loadConfig } from './load-config';

async function load(text: string) {
  const folder = await mkdtemp(join(tmpdir(), 'driftmap-config-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'driftmap.yaml'), text);
  return loadConfig(join(folder, 'driftmap.yaml'));
}

const secondRule = (when: string) => `kinds:
  example.com/Widget:
    rules:
      - { when: status.ok, state: converged }
      - state: degraded
        when: ${when}
`;

it.each([
  [secondRule('status.phase =='), /yaml:6: .*rules\[1\]\.when is not valid CEL: Unexpected/],
  [secondRule('staus.phase == "x"'), /yaml:6: .*Unknown variable: staus/],
  [secondRule('1 + 1'), /yaml:6: .*must give a bool, but gives int/],
  [secondRule('status.bad').replace('when: status.ok, ', ''), /yaml:5: .*is never reached/],
  ['\nstalledAfter: 600', /yaml:2: stalledAfter must be a duration/],
  ['stalledAfter: 0s', /yaml:1: stalledAfter must be a duration/],
])('refuses a bad setting by its line: %#', async (text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

it('adds up the parts of a duration', async () => {
  expect((await load('stalledAfter: 1h30m')).stalledAfter).toBe(90 * 60_000);
});
