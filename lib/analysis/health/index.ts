import type { Analysis } from './cluster-view';

/** These rules have no `find`: each kind's definition raises their findings during health evaluation. */
export const health: Analysis = {
  name: 'health',
  rules: [
    {
      id: 'degraded',
      severity: 'error',
      level: 'object',
      title: 'Objects that have failed',
      summary: 'An object has failed to reach its spec.',
      help: 'Its status, or that of its pods, shows a failure. Fix the root cause, and its symptoms go with it.',
    },
    {
      id: 'stalled',
      severity: 'warning',
      level: 'object',
      title: 'Objects that are stuck',
      summary: 'An object has been progressing or terminating for longer than its deadline.',
      help: 'Look at its controller, or at that of the finalizer it waits for.',
    },
    {
      id: 'missing-reference',
      severity: 'warning',
      level: 'object',
      title: 'References to what does not exist',
      summary: 'An object needs another object, or a key in one, that does not exist.',
      help: 'Create what is missing, or correct the name in the field.',
    },
    {
      id: 'missing-port',
      severity: 'warning',
      level: 'object',
      title: 'Ports that do not exist',
      summary: 'An object names a port that its target does not have.',
      help: 'Use one of the ports that the target has, or add this one to it.',
    },
    {
      id: 'missing-grant',
      severity: 'warning',
      level: 'object',
      title: 'References without a ReferenceGrant',
      summary: 'A Gateway API reference crosses namespaces without a ReferenceGrant.',
      help: "Add a ReferenceGrant in the target's namespace.",
    },
    {
      id: 'unattached-route',
      severity: 'warning',
      level: 'object',
      title: 'Routes that no listener accepts',
      summary: "No listener of a route's Gateway accepts its namespace, kind, port or host names.",
      help: "Change the listener's allowedRoutes or hostname, or the route's parentRefs.",
    },
    {
      id: 'missing-subset',
      severity: 'warning',
      level: 'object',
      title: 'Routes to a subset that does not exist',
      summary: 'A VirtualService routes to a subset that no DestinationRule defines.',
      help: "Define the subset in the host's DestinationRule, or route to one that exists.",
    },
    {
      id: 'selects-nothing',
      severity: 'warning',
      level: 'object',
      title: 'Services that select nothing',
      summary: "A Service's selector matches no pod and no workload.",
      help: "Make the selector match the labels of the workload's pod template.",
    },
  ],
};
