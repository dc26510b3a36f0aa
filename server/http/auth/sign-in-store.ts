/** `key` is a digest of the cookie, so a leaked record cannot be used to sign in. */
export type StoredSignIn = { key: string; json: string; expires: number };

/** Where replicas share their sign-ins. Every method rejects while the database is down. */
export type SignInStore = {
  save(kind: 'session' | 'attempt', record: StoredSignIn): Promise<void>;
  /** Deletes a record, and gives it to one caller only. */
  take(key: string): Promise<StoredSignIn | undefined>;
  /** All sessions, oldest first. Undefined if nothing has changed since the last call. */
  changedSessions(): Promise<StoredSignIn[] | undefined>;
};
