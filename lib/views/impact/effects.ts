/** `deleted` and `spared` come from garbage collection. `direct` and `indirect` objects stay, but are affected. */
export type Outcome = 'deleted' | 'spared' | 'direct' | 'indirect';

type Description = { outcome: Outcome; title: string; meaning: string };

function effect(outcome: Outcome, title: string, meaning: string): Description {
  return { outcome, title, meaning };
}

/** Everything that can happen to a dependent, in the order in which it is shown. */
export const EFFECTS = {
  reclaimed: effect('deleted', 'Deleted with their data', 'The reclaim policy is Delete, so the disk goes too.'),
  contained: effect('deleted', 'Deleted with the Namespace', 'Everything in it goes.'),
  instance: effect('deleted', 'Deleted with their definition', 'Every object of the kind goes, in every namespace.'),
  pruned: effect('deleted', 'Deleted with their release', 'The tool that deployed them removes them.'),
  collected: effect('deleted', 'Garbage collected', 'No owner is left. Only --cascade=orphan keeps them.'),
  stranded: effect(
    'deleted',
    'Lose their pods on this Node',
    'Those pods are deleted. A controller makes new ones where it can.',
  ),
  'cleaned-up': effect('deleted', 'Removed by their controller', 'They exist only for what is deleted.'),

  recycled: effect('spared', 'Kept, but wiped', 'The reclaim policy is Recycle.'),
  'unseen-volume': effect('spared', 'May be deleted with their data', 'The reclaim policy cannot be seen.'),
  'unseen-owner': effect(
    'spared',
    'May be garbage collected',
    'They stay only if another owner, which cannot be seen, exists.',
  ),
  'other-owner': effect(
    'spared',
    'Kept by another owner',
    'An object is collected only when all of its owners are gone.',
  ),
  retained: effect(
    'spared',
    'Kept with their data',
    'The reclaim policy is Retain. The volume is released, and not reused.',
  ),
  unpruned: effect('spared', 'Left behind by their release', 'They keep running, and nothing deploys them any more.'),
  'claim-kept': effect('spared', 'Claims are kept', 'They were made from its templates, and it does not own them.'),

  'env-stale': effect('direct', 'Need a restart', 'Environment variables are read when a container starts.'),
  'sub-path': effect('direct', 'Need a restart: mounted with subPath', 'A file mounted with subPath never updates.'),
  'file-updates': effect(
    'direct',
    'Files update in place',
    'It takes a minute or so, and the program must read them again.',
  ),
  'next-start': effect(
    'direct',
    'Read it on their next run',
    'They keep no pods running, so there is nothing to restart.',
  ),
  'rolled-out': effect(
    'direct',
    'Replaced on a template change',
    'A change to the pod template replaces the pods, as the update strategy allows.',
  ),
  'template-kept': effect(
    'direct',
    'Keep their old template',
    'A change to the pod template reaches only what is made afterwards.',
  ),
  redeployed: effect(
    'direct',
    'Deployed by it',
    'A change of its source or settings reaches them when it next applies.',
  ),
  reconciled: effect('direct', 'Owned by it', 'Its controller may change them to match.'),
  redefined: effect(
    'direct',
    'Defined by it',
    'They stay as they are. The new definition holds for what is written next.',
  ),
  rerouted: effect('direct', 'Send it traffic', 'A change of labels, ports or readiness changes what they reach.'),
  regranted: effect('direct', 'Permissions change at once', 'The next request is judged by the new rules.'),
  ruled: effect('direct', 'Ruled by it', 'The new settings apply to them.'),
  placed: effect(
    'direct',
    'Run on it',
    'A NoExecute taint evicts the pods that do not tolerate it. A cordon moves none.',
  ),
  'next-pull': effect('direct', 'Pull images with it', 'The next pull uses the new credentials.'),
  refers: effect('direct', 'Refer to it', 'When they take up a change depends on what reads it.'),

  'cannot-start': effect(
    'direct',
    'Cannot start again',
    'Running containers keep what they have read. New pods do not start.',
  ),
  'cannot-create': effect('direct', 'Cannot make new pods', 'New pods are refused at admission.'),
  'loses-identity': effect(
    'direct',
    'Lose their identity',
    'Their tokens stop working, and new pods are refused until the account is back.',
  ),
  'holds-claim': effect(
    'direct',
    'Hold up the deletion',
    'The claim stays terminating while a pod uses it. New pods cannot use it.',
  ),
  'no-backends': effect('direct', 'Left with no pods', 'Requests fail until another pod matches and is ready.'),
  'fewer-backends': effect('direct', 'Left with fewer pods', 'Their other ready pods take the traffic.'),
  unreachable: effect('direct', 'Lose their destination', 'Requests that they send there fail.'),
  revoked: effect('direct', 'Lose permissions', 'At once, unless another binding grants the same.'),
  unruled: effect('direct', 'No longer ruled by it', 'Its limits, permissions or scaling stop applying to them.'),
  'pull-fails': effect(
    'direct',
    'Cannot pull private images',
    'Running containers go on. The next pull is made without it.',
  ),
  dangling: effect('direct', 'Left with a broken reference', 'They name something that no longer exists.'),
  'still-named': effect('direct', 'Still name it', 'They stay as they are, and miss it only when they next need it.'),
  optional: effect('direct', 'Start without it', 'The reference is optional. New pods lack its variables or files.'),

  unmounted: effect('direct', 'Declare it, and mount it nowhere', 'No container sees the volume.'),
  dormant: effect('direct', 'Used it in the past', 'Only a rollback, or running it again, would need it.'),

  downstream: effect('indirect', 'Affected in turn', 'They depend on something above, and feel it only if that does.'),
} as const;

export type Effect = keyof typeof EFFECTS;
