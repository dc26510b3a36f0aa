import { counted, listed } from '@/lib/k8s/text';
import type { Preview } from './preview';

/** "It would introduce 2 problems. It changes 3 objects and restarts 1 workload." */
export function verdictOf({ introduced, resolved, changes, restarts }: Preview, isWhole = true): string {
  const problems = introduced.filter(({ severity }) => severity !== 'info').length;
  const effects = [
    changes.length > 0 ? `changes ${counted(changes.length, 'object')}` : 'changes no object',
    ...(restarts.length > 0 ? [`restarts ${counted(restarts.length, 'workload')}`] : []),
    ...(resolved.length > 0 ? [`resolves ${counted(resolved.length, 'finding')}`] : []),
  ];
  const found = problems > 0 ? `It would introduce ${counted(problems, 'problem')}.` : undefined;
  if (isWhole) return `${found ?? 'No problem is foreseen.'} It ${listed(effects)}.`;
  return `${found ? `${found} ` : ''}The preview is incomplete. What could be read ${listed(effects)}.`;
}
