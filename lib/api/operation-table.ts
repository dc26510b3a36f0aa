import type { Operation } from './operation';
import { ACCESS_OPERATIONS } from './operations/access';
import { OBJECT_OPERATIONS } from './operations/objects';
import { POSTURE_OPERATIONS } from './operations/posture';

/** The operations that only read the in-memory cluster view. The server adds those that do I/O. */
export const OPERATIONS: readonly Operation[] = [...POSTURE_OPERATIONS, ...OBJECT_OPERATIONS, ...ACCESS_OPERATIONS];
