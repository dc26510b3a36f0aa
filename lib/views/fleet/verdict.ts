// The sentence at the top of the fleet page.
import { counted, listed } from '@/lib/k8s/text';
import type { FleetCluster } from './fleet';

export function isSettling({ status }: FleetCluster): boolean {
  return status === 'pending' || status === 'syncing';
}

/** Having found nothing is good news only where everything was seen. */
export function verdictOn(all: readonly FleetCluster[]): string {
  const watched = all.filter(({ status }) => status !== 'unwatched' && status !== 'forbidden');
  const sentence = (passes: (cluster: FleetCluster) => boolean, one: string, many: string): string[] => {
    const names = watched.filter(passes).map(({ name }) => name);
    return names.length === 0 ? [] : [`${listed(names)} ${names.length === 1 ? one : many}.`];
  };
  const troubles = [
    ...sentence(({ status }) => status === 'unreachable' || status === 'stale', 'cannot be read', 'cannot be read'),
    ...sentence(({ summary }) => (summary?.incidents ?? 0) > 0, 'needs attention', 'need attention'),
    ...sentence(({ summary }) => (summary?.drifted ?? 0) > 0, 'has drifted', 'have drifted'),
    ...sentence(
      ({ alertFailures }) => alertFailures !== undefined,
      'has undelivered alerts',
      'have undelivered alerts',
    ),
    ...sentence(isSettling, 'is still being read', 'are still being read'),
  ];
  if (troubles.length > 0) return troubles.join(' ');
  if (watched.length === 0) return all.length === 0 ? '' : 'You have no access to any watched cluster.';
  const limit = watched.some(({ status }) => status === 'partial') ? ', among the kinds that can be seen' : '';
  return `Nothing needs attention in ${counted(watched.length, 'watched cluster')}${limit}.`;
}
