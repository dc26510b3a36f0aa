import { describe, expect, it } from 'vitest';
import { clusterOf } from '@/lib/testing/cluster';
import { parseAuthored } from './authored/parse';
import { walkthroughOf } from './authored/walkthrough';
import { learnScreen } from './learn-view';
import { plainText } from './plain-text';
import { application } from './testing/examples';

const WEB = 'apps/Deployment/team/web';
const KEYS = 'core/Secret/team/keys';
const CLUSTER = `{ apiVersion: v1, kind: Secret, metadata: { name: keys, namespace: team } }
---
{ apiVersion: v1, kind: Secret, metadata: { name: spare, namespace: team } }
---
{ apiVersion: apps/v1, kind: StatefulSet, metadata: { name: postgres, namespace: team } }
${application('web', { container: 'envFrom: [{ secretRef: { name: keys } }]' })}`;

function play(settings: string) {
  const front = '---\nversion: 1\ntitle: Ours\nnamespace: team\n---';
  const parsed = parseAuthored(`${front}\n## Step\n\n\`\`\`yaml driftmap\n${settings}\n\`\`\`\n`);
  if ('faults' in parsed) throw new Error(JSON.stringify(parsed.faults));
  const team = { walkthroughs: [walkthroughOf('ours.md', parsed.authored)], errors: [] };
  const { playing, map } = learnScreen(clusterOf(CLUSTER).read(), { tour: 'team:ours' }, { stage: 'other', team });
  return { text: plainText(playing!.text), lit: map!.lit?.map((key) => map!.cards[key]!.id), map: map! };
}

describe('a team’s step', () => {
  it('draws and lights objects that are not related', () => {
    expect(play('show: [Deployment/web, StatefulSet/postgres]')).toMatchObject({
      text: '',
      lit: [WEB, 'apps/StatefulSet/team/postgres'],
    });
  });

  it.each(['map: namespace', 'map: namespace\nlens: ownership', 'map: StatefulSet/postgres'])(
    'gives a Secret a card of its own, with %j',
    (settings) => {
      expect(play(`show: [Secret/keys, Secret/spare]\n${settings}`)).toMatchObject({
        text: '',
        lit: [KEYS, 'core/Secret/team/spare'],
      });
    },
  );

  it('links an added card to what uses it', () => {
    const { links, cards } = play('show: Secret/keys\nmap: namespace').map;
    expect(Object.values(links).map(({ from, to }) => [cards[from]?.id, to])).toEqual([[WEB, KEYS]]);
  });

  it('says which card holds an object that has none', () => {
    expect(play('show: Secret/keys\nmap: cluster').text).toBe('Secret keys is inside the card of Namespace team.');
    expect(play('show: ReplicaSet/web-1\nmap: namespace').text).toBe(
      'ReplicaSet web-1 is inside the card of Deployment web.',
    );
  });
});
