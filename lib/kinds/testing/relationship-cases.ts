import { describe, expect, it } from 'vitest';
import type { EdgeType } from '@/lib/k8s/edge-types';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Edge } from '@/lib/k8s/wire';
import { KindCatalog } from '@/lib/kinds/catalog';
import type { KindDefinition, Relationship } from '@/lib/kinds/definition';
import { computedTargets } from '@/lib/store/computed-edges';
import { clusterOf } from '@/lib/testing/cluster';

export type RelationshipCase = {
  name: string;
  /** A small cluster, as YAML documents or objects. Several cases may share one. */
  objects: string | KubeObject[];
  from: ObjectId;
  type: EdgeType;
  /** Where the edge must end, and whatever else it must carry: `field`, `note`, `key`, `optional`, `inferred`. */
  match: { to: ObjectId } & Partial<Edge>;
  /** An object of that cluster that a careless rule would also reach. No edge of this type may end at it. */
  nearMiss: ObjectId;
};

type Options = {
  /** Relationships on these kinds whose cases are in another file. */
  testedElsewhere?: readonly Relationship[];
  /** Relationships on other kinds whose cases are here. */
  alsoTested?: readonly Relationship[];
};

/** Tests each case's match and near miss, and fails if a relationship of these kinds is matched by no case. */
export function describeRelationships(
  kinds: readonly KindDefinition[],
  cases: readonly RelationshipCase[],
  { testedElsewhere = [], alsoTested = [] }: Options = {},
): void {
  describe('relationships', () => {
    describe.each(cases.map((testCase) => [testCase.name, testCase] as const))('%s', (_name, testCase) => {
      const { objects, from, type, match, nearMiss } = testCase;

      it('matches, seen from both ends', () => {
        const db = clusterOf(objects).read();
        const edge = expect.objectContaining({ from, type, ...match });
        expect(db.outgoing(from)).toContainEqual(edge);
        expect(db.incoming(match.to)).toContainEqual(edge);
      });

      it('passes over a near miss', () => {
        const db = clusterOf(objects).read();
        expect(['present', 'implied'], `${nearMiss} must be in the cluster`).toContain(db.presence(nearMiss));
        const edge = expect.objectContaining({ from, type, to: nearMiss });
        expect(db.outgoing(from)).not.toContainEqual(edge);
        expect(db.incoming(nearMiss)).not.toContainEqual(edge);
      });
    });

    it('has a case for every relationship', () => {
      const tested = new Set([...testedElsewhere, ...cases.flatMap(relationshipsBehind)]);
      const untested = [...kinds, { key: 'another kind', relationships: alsoTested }].flatMap(
        ({ key, relationships = [] }) =>
          relationships.filter((each) => !tested.has(each)).map((each) => `${key} ${each.type}: ${each.declaredBy}`),
      );
      expect(untested).toEqual([]);
    });
  });
}

/** The relationships that make the case's edge, and that list its end among the kinds they can end at. */
function relationshipsBehind({ objects, from, type, match }: RelationshipCase): Relationship[] {
  const { graph, read } = clusterOf(objects);
  const subject = parseId(from);
  const ctx = read().context(graph.get(from));
  const makesEdge = (relationship: Relationship): boolean => {
    const targets =
      'declared' in relationship
        ? relationship.declared(ctx.body(from), subject)
        : computedTargets(read().topology, from, relationship);
    return targets
      .filter(({ field }) => match.field === undefined || field === match.field)
      .some((target) =>
        ('id' in target ? [target] : 'members' in target ? target.members() : ctx.targets(target)).some(
          ({ id }) => id === match.to,
        ),
      );
  };
  return (new KindCatalog().get(subject.kindKey).relationships ?? [])
    .filter((each) => each.type === type && (each.to.length === 0 || each.to.includes(parseId(match.to).kindKey)))
    .filter(makesEdge);
}
