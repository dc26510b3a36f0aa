export type SourceInfo = {
  type: 'cluster' | 'files' | 'recording';
  /** What `cluster=` calls it: the kubeconfig context, "files" or "demo". */
  name: string;
  /** The server's URL, or the paths that were read. */
  location?: string;
  /** The recording that comes with Driftmap. */
  isDemo?: true;
};
