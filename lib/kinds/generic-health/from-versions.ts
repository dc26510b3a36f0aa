import type { Field } from '@/lib/k8s/field';
import { fieldGap } from '@/lib/kinds/conditions';
import type { Evidence } from './evidence';
import { updatesOnlySome } from './from-counts';

const AIMS = ['desired', 'target', 'update'];

/** "v1.2.3" and "1.2.3-build4" are both "1.2.3". Anything else, such as "latest" or a range, has no release. */
function releaseOf({ string }: Field): string | undefined {
  return /^v?(\d+\.\d+\.\d+)/.exec(string ?? '')?.[1];
}

function mismatch(wanted: Field, observed: Field): Evidence {
  const gaps = [fieldGap(wanted, observed)];
  // The two fields may be unrelated, so a mismatch never counts as stalled.
  return {
    weight: 'short',
    health: { state: 'progressing', reason: `Not yet at ${wanted.string ?? ''}`, gaps, openEnded: true },
  };
}

/** Detects a current version, revision or image that differs from the desired one. */
export function fromVersions(object: Field): Evidence[] {
  const [spec, status] = [object.get('spec'), object.get('status')];
  if (updatesOnlySome(spec)) return [];
  const inStatus = ['Version', 'Revision', 'Image'].flatMap((noun) => {
    const [wanted, current] = [
      AIMS.map((aim) => status.get(aim + noun)).find(({ string }) => string),
      status.get(`current${noun}`),
    ];
    return wanted && current.string && wanted.string !== current.string ? [mismatch(wanted, current)] : [];
  });
  const [wanted, running] = [
    spec.get('version'),
    [status.get('currentVersion'), status.get('version')].find(releaseOf),
  ];
  const isBehind = running && releaseOf(wanted) && releaseOf(wanted) !== releaseOf(running);
  return isBehind ? [mismatch(wanted, running), ...inStatus] : inStatus;
}
