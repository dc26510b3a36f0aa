import { expect, it } from 'vitest';
import { matrix } from './matrix';
import { contextsAt } from './remote-members';

const WEB = 'apps/Deployment/shop/web';

/** A cluster's images, separated by spaces. Without any, it lacks the workload. */
function rowFor(...clusters: (string | undefined)[]) {
  const columns = clusters.map((images, index) => ({
    cluster: 'abcde'[index]!,
    running:
      images === undefined
        ? []
        : [{ id: WEB, versions: images.split(' ').filter(Boolean), state: 'converged' as const }],
    partlySeen: {},
    isListing: false,
  }));
  const { differs, cells } = matrix(columns, { by: 'workloads', limit: 1 }).rows[0]!;
  const shown = cells.map((cell) =>
    cell.presence === 'present' ? `${cell.label}${cell.isOdd ? '!' : ''}` : cell.presence,
  );
  return { differs, shown, cells };
}

it.each([
  [['r/web:1', 'r/web:2', 'r/web:1'], true, ['1', '2!', '1']],
  [['r/web:1', 'r/web:2'], true, ['1', '2']],
  [['r/web:1', undefined, 'r/web:1'], false, ['1', 'missing', '1']],
  [['web:1 proxy:9', 'proxy:9 web:1', 'web:2 proxy:9'], true, ['1', '1', '2!']],
  [['web:1 proxy:9', 'web:1 proxy:9', 'web:1'], true, ['9', '9', 'web:1!']],
  [['eu:5000/web:1', 'us:5000/web:1', 'us:5000/web:1'], true, ['eu:5000/web:1!', 'us:5000/web:1', 'us:5000/web:1']],
  [[`web@sha256:${'a'.repeat(64)}`, 'web', 'web'], true, ['aaaaaaa!', 'latest', 'latest']],
  [['web:1', '', 'web:1'], false, ['1', '', '1']],
])('labels %j, and marks the odd one out', (clusters, differs, shown) => {
  expect(rowFor(...clusters)).toMatchObject({ differs, shown });
});

it('compares the odd one with a usual one, and a usual one with the odd one', () => {
  const { cells } = rowFor('web:2', 'web:1', 'web:1');
  expect(cells).toMatchObject([{ compareWith: 'b' }, { compareWith: 'a' }, { compareWith: 'a' }]);
});

it('calls a workload absent only where its kind is listed', () => {
  const column = { running: [], partlySeen: {}, isListing: false };
  const columns = [
    { ...column, cluster: 'has', running: [{ id: WEB, versions: ['web:1'], state: 'converged' as const }] },
    { ...column, cluster: 'elsewhere', partlySeen: { 'apps/Deployment': ['other'] } },
    { ...column, cluster: 'here', partlySeen: { 'apps/Deployment': ['shop'] } },
    { ...column, cluster: 'listing', isListing: true },
  ];
  const { cells } = matrix(columns, { by: 'workloads', limit: 1 }).rows[0]!;
  expect(cells.map(({ presence }) => presence)).toEqual(['present', 'unseen', 'missing', 'unseen']);
});

it.each([
  ['https://East.example.com:443/', ['east', 'east-admin']],
  ['west', ['west']],
  ['east-1', ['east', 'east-admin']],
  ['https://east.example.com:6443', []],
])('finds the contexts at %s', (destination, wanted) => {
  const east = { cluster: 'east-1', server: 'https://east.example.com' };
  const contexts = [{ ...east, context: 'east' }, { ...east, context: 'east-admin' }, { context: 'west' }];
  expect(contextsAt(destination, contexts)).toEqual(wanted);
});
