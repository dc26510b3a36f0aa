import { desiredFiles, helmRecords, lastAppliedAnnotation } from './declaration-of';
import { Declarations } from './declarations';
import { driftOf } from './drift-table';
import type { DriftOptions } from './policy';
import { driftProblems } from './problems';
import type { DriftAnalysis } from './providers';

export const drift: DriftAnalysis = {
  name: 'drift',
  indexers: (graph, options: { drift?: DriftOptions }) => [new Declarations(graph, options.drift)],
  desiredState: [desiredFiles, helmRecords, lastAppliedAnnotation],
  prepare: driftOf,
  problems: driftProblems,
  rules: [
    {
      id: 'drift',
      severity: 'warning',
      level: 'object',
      title: 'Objects that have drifted',
      summary: 'An object differs from its declaration, is declared but absent, or is undeclared.',
      help: 'Apply the declaration again, or change it to match the cluster.',
      find: (db) =>
        driftOf(db)
          .reported()
          .flatMap(([, { findings }]) => findings),
    },
  ],
};
