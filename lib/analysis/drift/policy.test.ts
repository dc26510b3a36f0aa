import { expect, it } from 'vitest';
import { DriftPolicy } from './policy';
import { driftSettings } from './settings';

it('takes a manager in controllerManagers for a controller, whether it is named like a tool or an installer', () => {
  const managers = ['kubectl-bot', 'terraform-operator', 'kubectl-edit', 'helm', 'cache-operator'];
  const sourcesUnder = (controllerManagers: string[]) => {
    const policy = new DriftPolicy({ settings: driftSettings.parse({ controllerManagers }) });
    return managers.filter((manager) => policy.isSource(manager));
  };
  expect(sourcesUnder([])).toEqual(['kubectl-bot', 'terraform-operator', 'kubectl-edit', 'helm']);
  expect(sourcesUnder(['kubectl-bot', 'terraform-*'])).toEqual(['kubectl-edit', 'helm']);
});
