import { Declarations } from '@/lib/analysis/drift/declarations';
import type { Analysis, Rule } from '@/lib/analysis/health/cluster-view';
import { LoopDetector } from './detector';
import { loopFindings } from './findings';

function loopRule(rule: Pick<Rule, 'id' | 'title' | 'summary' | 'help'>): Rule {
  return {
    ...rule,
    severity: 'warning',
    level: 'object',
    find: (db) => loopFindings(db).filter((each) => each.rule === rule.id),
  };
}

export const loops: Analysis = {
  name: 'loops',
  indexers: (graph) => [new LoopDetector(graph, graph.index(Declarations).policy)],
  rules: [
    loopRule({
      id: 'fight',
      title: 'Fields that are fought over',
      summary: 'Writers keep changing one field back and forth.',
      help: 'Leave the field to one of them. Under an autoscaler, take the replicas out of the manifest.',
    }),
    loopRule({
      id: 'flapping',
      title: 'Objects that keep failing and recovering',
      summary: 'An object keeps failing and recovering.',
      help: 'Look at its events and probes, and at what it depends on.',
    }),
    loopRule({
      id: 'hot-loop',
      title: 'Objects that are written for nothing',
      summary: 'An object keeps being written while only timestamps or its generation move.',
      help: 'Its controller probably wakes itself with each write. It should write only what has changed.',
    }),
    loopRule({
      id: 'recreation',
      title: 'Objects that keep being made again',
      summary: 'An object keeps being deleted and created again, or its pods keep being replaced.',
      help: "The API server's audit log names who deletes it.",
    }),
    loopRule({
      id: 'revert',
      title: 'Changes that a controller undid',
      summary: "A controller undid a person's change.",
      help: 'Make the change where the controller takes its value from.',
    }),
  ],
};
