import type { KindDefinition } from '@/lib/kinds/definition';
import { ARGO_CD_KINDS } from './argo-cd';
import { ARGO_ROLLOUTS_KINDS } from './argo-rollouts';
import { CERT_MANAGER_KINDS } from './cert-manager';
import { CLUSTER_API_KINDS } from './cluster-api';
import { CROSSPLANE_KINDS, crossplaneProviderKind } from './crossplane';
import { FLUX_KINDS } from './flux';
import { promoterKind } from './gitops-promoter';
import { glooKind } from './gloo';
import { helmRelease } from './helm';
import { backupTargetKind } from './longhorn';

export const VENDOR_KINDS: readonly KindDefinition[] = [
  helmRelease,
  ...FLUX_KINDS,
  ...ARGO_CD_KINDS,
  ...ARGO_ROLLOUTS_KINDS,
  ...CERT_MANAGER_KINDS,
  ...CROSSPLANE_KINDS,
  ...CLUSTER_API_KINDS,
];

/** Vendors whose kinds are too many to list, and all work alike. */
const FAMILIES = [
  [/\.(crossplane|upbound)\.io\//, crossplaneProviderKind],
  [/^(gloo|gateway)\.solo\.io\//, glooKind],
  [/^promoter\.argoproj\.io\//, promoterKind],
  [/^longhorn\.io\/BackupTarget$/, backupTargetKind],
] as const;

/** A generic definition, with what is known of its vendor's kinds as a whole. */
export function withFamilyRules(generic: KindDefinition): KindDefinition {
  return FAMILIES.find(([pattern]) => pattern.test(generic.key))?.[1](generic) ?? generic;
}
