import { isOfKind, nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { SECRET } from '@/lib/k8s/kind-keys';
import { absenceOf } from './lacks';
import { endAt, type Subject, type Trace } from './trace';
import { quoting } from './wording';

const DENIED = /unauthorized|authoriz\w+ failed|failed to authorize|denied|forbidden|no basic auth/i;

/** The first that matches counts: a registry may hide a private image by saying that it was not found. */
const WHY_NOT: readonly [RegExp, string][] = [
  [/InvalidImageName|invalid reference format/, 'which is not a valid image name'],
  [/ErrImageNeverPull/, 'which is not on the node while the pull policy is Never'],
  [/toomanyrequests|too many requests/i, 'whose registry is limiting the rate of pulls'],
  [DENIED, 'to which the registry denies access'],
  [/no match for platform|no matching manifest/, "which is not built for the node's platform"],
  [/not found|manifest unknown/i, 'which the registry does not have'],
  [/no such host/, "whose registry's name does not resolve"],
  [/x509:/, "whose registry's certificate is not trusted"],
  [/i\/o timeout|connection refused|deadline exceeded/, 'whose registry does not answer'],
];

export function traceImage(subject: Subject): Trace {
  const { summary, health, db } = subject;
  const image = health.fault?.culprit ?? '';
  // During back-off, an older kubelet keeps the registry's error only in an Event.
  const pull = db.topology.events(summary).find(({ message }) => message.startsWith(`Failed to pull image "${image}"`));
  const evidence = [health.reason, health.detail, pull?.message].join(' ').replaceAll(image, '');
  const [pattern, why] = WHY_NOT.find(([each]) => each.test(evidence)) ?? [];
  const cannotPull: Trace['say'] = (who) => `${who.subject} cannot pull image ${image}`;

  const secret = pattern === DENIED ? missingPullSecret(subject) : undefined;
  if (secret !== undefined) {
    const lack = `without ${nameWithKind(secret)}, which does not exist`;
    return endAt(summary, absenceOf(secret), (who) => `${cannotPull(who)} ${lack}`, secret);
  }
  const ending = why === undefined ? quoting(pull?.message, health.detail, health.reason) : `, ${why}`;
  return endAt(summary, `image ${image}`, (who) => `${cannotPull(who)}${ending}`);
}

function missingPullSecret({ summary, db }: Subject): ObjectId | undefined {
  return summary.references
    .flatMap((reference) => ('id' in reference && reference.field.includes('imagePullSecrets') ? reference.id : []))
    .find((id) => isOfKind(id, SECRET) && db.presence(id) === 'missing');
}
