// The answers of operations, by name. `npm run docs` puts every exported type named `…Answers` in docs/openapi.json.
import type { Acceptance } from '@/lib/analysis/acceptances/acceptances';
import type { Controller } from '@/lib/analysis/controllers/types';
import type { DiffReport } from '@/lib/analysis/diff/types';
import type { Adoption } from '@/lib/analysis/drift/adoption';
import type { BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import type { Reach } from '@/lib/analysis/posture/network/reach';
import type { PostureView } from '@/lib/analysis/posture/posture-view';
import type { WhoCanReport } from '@/lib/analysis/rbac/ask';
import type { IdentityReport } from '@/lib/analysis/rbac/identity-report';
import type { ObjectAccess } from '@/lib/analysis/rbac/object-access';
import type { Finding } from '@/lib/k8s/wire';
import type { Incomplete } from '@/lib/views/completeness';
import type { Fleet, FleetSearch, RemoteMembers } from '@/lib/views/fleet/fleet';
import type { Impact } from '@/lib/views/impact/impact';
import type { LogChoices } from '@/lib/views/logs/choices';
import type { ObjectDetail } from '@/lib/views/object-detail';
import type { Releases } from '@/lib/views/releases/releases';
import type { Revisions } from '@/lib/views/releases/revisions';
import type { SearchResults } from '@/lib/views/search';
import type { ChangePage, Comparison, Timeline } from '@/lib/views/timeline/timeline';
import type { Explanation } from '@/lib/views/explanation';
import type { Preview } from '@/lib/views/preview/preview';
import type { IncidentPage } from '@/lib/views/timeline/incidents';
import type { UnfoldedGraph } from '@/lib/views/unfolded-graph';
import type { Usage } from '@/lib/views/usage';
import type { ClusterList } from './clusters';
import type { LogEvents, StreamEvents } from './stream';

export type JsonAnswers = {
  graph: UnfoldedGraph & Incomplete;
  /** `unchecked` says what could not be checked, for which `check` exits 2. */
  findings: { findings: Finding[]; unchecked?: string[] } & Incomplete;
  posture: PostureView & Incomplete;
  reach: Reach & Incomplete;
  object: ObjectDetail & Incomplete;
  explain: Explanation & Incomplete;
  /** `unchecked` lists the `--desired` input that could not be read. */
  preview: Preview & { unchecked?: string[] } & Incomplete;
  search: SearchResults & Incomplete;
  namespaces: { namespaces: string[] } & Incomplete;
  clusters: ClusterList;
  fleet: Fleet;
  'fleet-search': FleetSearch;
  'remote-members': RemoteMembers;
  watch: { watched: string };
  unwatch: { unwatched: string };
  impact: Impact & Incomplete;
  access: ObjectAccess & Incomplete;
  'who-can': WhoCanReport & Incomplete;
  permissions: IdentityReport & Incomplete;
  controllers: { controllers: Controller[] } & Incomplete;
  releases: Releases & Incomplete;
  revisions: Revisions & Incomplete;
  usage: Usage;
  containers: LogChoices & Incomplete;
  /** Newest first. Only a viewer who may read everything gets the `objects` count. */
  baselines: { baselines: { name: string; at: number; objects?: number }[] };
  'save-baseline': BaselineInfo;
  'delete-baseline': { deleted: string };
  adopt: Adoption & Incomplete;
  acceptances: { acceptances: Acceptance[] };
  accept: Acceptance;
  withdraw: { withdrawn: string };
  playback: { done: 'pause' | 'play' | 'restart' };
  timeline: Timeline;
  changes: ChangePage;
  compare: Comparison;
  diff: DiffReport;
  incidents: IncidentPage;
};

/** The routes that answer with server-sent events, and the data of each event. */
export type EventAnswers = { stream: StreamEvents; logs: LogEvents };

export type ProbeAnswer = { status: 'ok' };
export type ErrorBody = { error: { code: string; message: string } };
