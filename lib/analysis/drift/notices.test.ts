import { expect, it } from 'vitest';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { driftSummary } from './report';
import { desire, object, owns } from './testing/drifting';

it.each([
  [[], ['blame-unavailable']],
  [[owns('k9s', ['data>a'])], []],
])('with the managedFields %j, sums up drift with the notices %j', (managedFields, codes) => {
  const cluster = clusterOf([object('v1/ConfigMap', 'data: {a: b}', { managedFields })]);
  cluster.graph.apply(desire(object('v1/ConfigMap', 'data: {a: a}')), NOW);
  expect(driftSummary(cluster.read()).notices.map(({ code }) => code)).toEqual(codes);
});
