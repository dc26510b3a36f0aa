import { hostname } from 'node:os';
import { describe, expect, it } from 'vitest';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { anonymous, traceOfMachine } from './anonymity';

const LAB = { folder: '/tmp/driftmap-lab-x', server: 'https://127.0.0.1:12000' };

function signed(reportingComponent: string, reportingInstance: string): SourceEvent {
  const metadata = { name: 'web.1', namespace: 'shop' };
  return {
    type: 'upsert',
    object: { apiVersion: 'v1', kind: 'Event', metadata, reportingComponent, reportingInstance },
  };
}

describe("the demo's recording", () => {
  it.each(['default-scheduler', 'ipallocator-repair-controller', 'portallocator-repair-controller'])(
    'has no host name in an Event of %s',
    (component) => {
      expect(anonymous(signed(component, `${component}-laptop`))).toEqual(signed(component, component));
    },
  );

  it("keeps the Node in a kubelet's Event", () => {
    expect(anonymous(signed('kubelet', 'node-1'))).toEqual(signed('kubelet', 'node-1'));
  });

  it("leaves out the API server's Lease", () => {
    const metadata = { name: 'apiserver-x', labels: { 'apiserver.kubernetes.io/identity': 'kube-apiserver' } };
    const object = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata };
    expect(anonymous({ type: 'upsert', object })).toBeUndefined();
  });

  it('is refused with the field that holds a trace', () => {
    const field = `"reportingInstance":"repairer-${hostname()}"`;
    expect(traceOfMachine(`{${field}}`, LAB)).toContain(field);
    expect(traceOfMachine('{}', LAB)).toBeUndefined();
  });
});
