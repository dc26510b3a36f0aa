/** `key` is a digest of the browser's secret, so a stored record signs nobody in. */
export type StoredSignIn = { key: string; json: string; expires: number };

/** Where replicas share their sign-ins. Every method rejects while the database is down. */
export type SignInStore = {
  save(kind: 'session' | 'attempt', record: StoredSignIn): Promise<void>;
  /** Deletes a record, and gives it to one caller only. */
  take(key: string): Promise<StoredSignIn | undefined>;
  /** All sessions, the oldest first. Undefined if they are as at the last call. */
  changedSessions(): Promise<StoredSignIn[] | undefined>;
};
