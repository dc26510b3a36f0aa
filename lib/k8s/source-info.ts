export type SourceInfo = {
  type: 'cluster' | 'files' | 'recording';
  /** What `cluster=` calls it: the kubeconfig context, "files" or "demo". */
  name: string;
  /** The server's URL, or the paths that were read. */
  location?: string;
  /** The recording that comes with Driftmap. */
  isDemo?: true;
};

/** How far the demo's story has played. `at` and `to` are its present and its end, in milliseconds. */
export type Playback = { state: 'playing' | 'paused' | 'ended'; at: number; to: number };
