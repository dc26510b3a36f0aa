/** As RBAC names them. Nothing here begins with `system:`, so `system:authenticated` is for a review to add. */
export type Identity = { user: string; groups: readonly string[] };

/** Who is signed in, for the frame. A token's holder has no name. */
export type Account = { mode: 'token' | 'oidc' | 'proxy'; user?: string; groups?: readonly string[] };

/** The server puts the Account on each request for a page, as URI-encoded JSON, in place of any that a client sent. */
export const ACCOUNT_HEADER = 'x-driftmap-account';

export const SIGN_IN_PATH = '/auth/sign-in';
export const SIGN_OUT_PATH = '/auth/sign-out';
export const SIGNED_OUT_URL = `${SIGN_IN_PATH}?signed-out`;
