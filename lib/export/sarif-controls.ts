import { controlLabel, CONTROLS_CAVEAT, controlsFor, FRAMEWORKS } from '@/lib/analysis/posture/controls';
import { groupBy } from '@/lib/k8s/collections';
import type { JsonObject } from '@/lib/k8s/json';

/** A taxonomy for each framework that the rules give evidence for. */
export function taxonomiesOf(rules: readonly string[]): (JsonObject & { name: string })[] {
  const controls = new Map(rules.flatMap(controlsFor).map((control) => [control.id, control]));
  return [...groupBy(controls.values(), ({ framework }) => framework)].map(([framework, members]) => {
    const { name, version, url } = FRAMEWORKS[framework];
    const taxa = members.map(({ id, title }) => ({ id, shortDescription: { text: title } }));
    return {
      name,
      version,
      informationUri: url,
      shortDescription: { text: CONTROLS_CAVEAT },
      isComprehensive: false,
      taxa,
    };
  });
}

/** A rule's links to its controls. The tags repeat them for SARIF viewers that do not show taxonomies. */
export function controlsOfRule(rule: string): JsonObject {
  const controls = controlsFor(rule);
  if (controls.length === 0) return {};
  const relationships = controls.map(({ framework, id }) => ({
    target: { id, toolComponent: { name: FRAMEWORKS[framework].name } },
    kinds: ['relevant'],
  }));
  return { relationships, properties: { tags: controls.map(controlLabel) } };
}
