/**
 * The user and groups as RBAC names them. None begins with `system:`, so an access review must add
 * `system:authenticated`.
 */
export type Identity = { user: string; groups: readonly string[] };

/** The signed-in user, for the account menu. With `--auth token` there is no user name. */
export type Account = { mode: 'token' | 'oidc' | 'proxy'; user?: string; groups?: readonly string[] };

/**
 * The server sets this header to the Account, as URI-encoded JSON, on each page request. It replaces any value from the
 * client.
 */
export const ACCOUNT_HEADER = 'x-driftmap-account';

export const SIGN_IN_PATH = '/auth/sign-in';
export const SIGN_OUT_PATH = '/auth/sign-out';
export const SIGNED_OUT_URL = `${SIGN_IN_PATH}?signed-out`;
