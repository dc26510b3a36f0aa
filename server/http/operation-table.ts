import type { Operation } from '@/lib/api/operation';
import { OPERATIONS } from '@/lib/api/operation-table';
import { FLEET_PARTS } from './fleet/cluster-parts';
import { ACCEPTANCE_OPERATIONS } from './operations/acceptances';
import { adoptOperation } from './operations/adopt';
import { BASELINE_OPERATIONS } from './operations/baselines';
import { diffOperation, leftSideOperation } from './operations/diff';
import { graphOperation } from './operations/graph';
import { INCIDENT_OPERATIONS } from './operations/incidents';
import { logsOperation } from './operations/logs';
import { playbackOperation } from './operations/playback';
import { previewOperation } from './operations/preview';
import { recordingOperation } from './operations/recording';
import { reportOperation } from './operations/report';
import { revisionsOperation } from './operations/revisions';
import { streamOperation } from './operations/stream';
import { TIMELINE_OPERATIONS } from './operations/timeline';
import { usageOperation } from './operations/usage';
import type { RouteContext } from './route';

export type OperationTable = readonly Operation<RouteContext>[];

/** Every operation on a cluster. */
export const ALL_OPERATIONS: OperationTable = [
  ...OPERATIONS,
  ...[graphOperation, usageOperation, logsOperation, streamOperation, recordingOperation, reportOperation],
  revisionsOperation,
  previewOperation,
  diffOperation,
  ...TIMELINE_OPERATIONS,
  ...INCIDENT_OPERATIONS,
  ...BASELINE_OPERATIONS,
  ...ACCEPTANCE_OPERATIONS,
  adoptOperation,
  playbackOperation,
];

/** Operations that only the main thread calls. They have no route. */
export const INTERNAL_OPERATIONS: OperationTable = [...FLEET_PARTS, leftSideOperation];
