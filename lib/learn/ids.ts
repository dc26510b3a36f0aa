import { isObjectId, type ObjectId } from '@/lib/k8s/identity';

const EXPLAIN = 'explain:';

/** The `tour=` value of "Explain this" for a Namespace or a workload. */
export function explainId(subject: ObjectId): string {
  return EXPLAIN + subject;
}

export function explainedBy(id: string): ObjectId | undefined {
  const subject = id.slice(EXPLAIN.length);
  return id.startsWith(EXPLAIN) && isObjectId(subject) ? subject : undefined;
}
