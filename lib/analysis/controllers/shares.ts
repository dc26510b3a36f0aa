import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';
import { isCustomKind, makerOf, reporterOf } from './built-in';
import { directoryOf } from './directory';
import type { Part } from './index/cohorts';
import type { Pattern } from './index/visible-control';
import type { Profile } from './profile';

/** The part of an object that a controller writes. `manager` is absent if `managedFields` does not show the write. */
export type Share = { profile: Profile; part: Part; manager?: string; inferred?: true };

/** The controllers that write a cohort's objects. If none has written the status, includes the one expected to. */
export function sharesIn(topology: Topology, pattern: Pattern): Share[] {
  const directory = directoryOf(topology);
  const { kind, owner, claims } = pattern;
  const written = claims.flatMap((claim): Share[] => {
    const writer = directory.behind(claim, pattern);
    return writer ? [{ ...writer, ...claim }] : [];
  });
  const expected = (part: Part, builtIn: string | undefined, custom: string | undefined): Share[] => {
    const operators = isCustomKind(custom) ? (directory.operators.get(custom) ?? []) : [];
    const profiles = builtIn === undefined ? operators.map(({ profile }) => profile) : [directory.builtIn(builtIn)];
    return profiles.map((profile) => ({ profile, part, inferred: true }));
  };
  return [
    ...written,
    ...(claims.length === 0 ? expected('spec', makerOf(kind, owner), owner) : []),
    ...(written.some(({ part }) => part === 'status') ? [] : expected('status', reporterOf(kind), kind)),
  ];
}

export function sharesOf(topology: Topology, summary: Summary): Share[] {
  const pattern = controlOf(topology).patternOf(summary);
  return pattern ? sharesIn(topology, pattern) : [];
}
