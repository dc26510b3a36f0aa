import { basename } from 'node:path';
import { isSetAside, readCases, scoredState, verdictOn, type Case } from '@/conformance/health/cases';
import { DEPARTURES } from '@/conformance/health/departures';
import { score } from '@/conformance/health/score';
import type { Suite } from '@/conformance/suite';
import { KindCatalog } from '@/lib/kinds/catalog';
import { customKind } from '@/lib/kinds/custom-kind';

type Line = { passed: boolean; text: string };

const LEAST_WITH_ALL_RULES = 0.85;
const LEAST_WITH_GENERIC_RULES = 0.75;

const ALL_RULES = new KindCatalog();
const GENERIC_RULES = new KindCatalog([], (key) => customKind(key, []));

function customResources(cases: readonly Case[]): Line[] {
  const all = score(cases, ALL_RULES);
  const generic = score(cases, GENERIC_RULES);
  const part = (name: string, some: readonly Case[]): Line => ({
    passed: true,
    text: `  ${name}: ${score(some, GENERIC_RULES).text}`,
  });
  return [
    {
      passed: all.agreement >= LEAST_WITH_ALL_RULES && all.isWithinLimits,
      text: `Custom resources, all rules: ${all.text}`,
    },
    {
      // Some labels depend on fields that only a kind-specific rule reads, so the limits are reported here, not
      // enforced.
      passed: generic.agreement >= LEAST_WITH_GENERIC_RULES,
      text: `Custom resources, per-kind rules off: ${generic.text}${generic.isWithinLimits ? '' : ' (outside the limits)'}`,
    },
    part(
      'vendors tuned on first',
      cases.filter((each) => !isSetAside(each)),
    ),
    part('vendors set aside at first', cases.filter(isSetAside)),
  ];
}

function builtIn(cases: readonly Case[]): Line[] {
  const differences = cases.flatMap((each): Line[] => {
    const [name, found] = [basename(each.source), scoredState(verdictOn(each, ALL_RULES))];
    const departure = DEPARTURES.get(name);
    if (found === each.expected && departure === undefined) return [];
    const passed = found === departure?.state;
    return [
      {
        passed,
        text: `  ${name} is ${found}, labelled ${each.expected}: ${passed ? departure.why : 'not as the list of departures says'}`,
      },
    ];
  });
  const text = `Built-in objects: ${cases.length - differences.length} of ${cases.length} agree`;
  return [{ passed: cases.length > 0, text }, ...differences];
}

export const suite: Suite = {
  name: 'health',
  async run(corpus) {
    const lines = [
      ...customResources(await readCases(corpus, 'custom-resources.jsonl')),
      ...builtIn(await readCases(corpus, 'built-in.jsonl')),
    ];
    return {
      passed: lines.every(({ passed }) => passed),
      lines: lines.map(({ passed, text }) => (passed ? text : `${text}  <- FAILED`)),
    };
  },
};
