import type { Tool } from './tool';
import { canReach, whoCan } from './tools/access';
import { listChanges } from './tools/changes';
import { listDrift, listIncidents } from './tools/incidents';
import { getLogs } from './tools/logs';
import { explainObject, searchTool } from './tools/objects';
import { listReleases } from './tools/releases';
import { diffTool, getImpact, previewChange } from './tools/what-if';

/** Every description is sent in every prompt of an assistant, so keep to 14 tools at most. */
export const TOOLS: readonly Tool[] = [
  ...[listIncidents, explainObject, searchTool, listChanges, listDrift, listReleases],
  ...[getImpact, previewChange, diffTool, getLogs, whoCan, canReach],
];

export const TOOL_OPERATIONS = TOOLS.map(({ operation }) => operation);
