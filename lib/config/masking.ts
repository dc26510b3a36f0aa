import type { KindKey } from '@/lib/k8s/identity';
import type { Config } from './schema';

/** `references`: for each kind, the keys that are declared to name other objects, and so hold no credential. */
export type MaskingSettings = Config['masking'] & { references: Record<KindKey, string[]> };

export function maskingFor({ masking, kinds }: Config): MaskingSettings {
  const references = Object.entries(kinds)
    .map(([kind, settings]) => [kind, settings.references.flatMap(({ field }) => field?.slice(-1) ?? [])] as const)
    .filter(([, keys]) => keys.length > 0);
  return { ...masking, references: Object.fromEntries(references) };
}
