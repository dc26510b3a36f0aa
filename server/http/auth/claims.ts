import * as z from 'zod';
import type { Identity } from '@/lib/api/account';
import { HttpError } from '@/lib/api/http-error';
import { identityOf } from './identity';

/** These mirror the API server's OIDC flags, so that the same role bindings apply. */
export type ClaimMapping = {
  issuer: string;
  userClaim: string;
  userPrefix?: string;
  groupsClaim?: string;
  groupsPrefix?: string;
};

const NO_PREFIX = '-';
const groupsSchema = z.union([z.array(z.string()), z.string().transform((group) => [group])]).nullish();

export function identityFromClaims(claims: Readonly<Record<string, unknown>>, mapping: ClaimMapping): Identity {
  const { issuer, userClaim, groupsClaim, groupsPrefix = '' } = mapping;
  const name = claims[userClaim];
  if (typeof name !== 'string' || name === '') {
    throw refusal(`The ID token has no text in its "${userClaim}" claim. Check --oidc-user-claim and --oidc-scopes.`);
  }
  const isEmail = userClaim === 'email';
  if (isEmail && 'email_verified' in claims && claims.email_verified !== true) {
    throw refusal('The provider has not verified your email address. Verify it there, then sign in again.');
  }
  const groups = groupsSchema.safeParse(groupsClaim === undefined ? [] : claims[groupsClaim]);
  if (!groups.success) {
    throw refusal(`The ID token's "${groupsClaim}" claim is neither text nor a list of it. Check --oidc-groups-claim.`);
  }
  const userPrefix = mapping.userPrefix ?? (isEmail ? NO_PREFIX : `${issuer}#`);
  return identityOf(
    userPrefix === NO_PREFIX ? name : userPrefix + name,
    (groups.data ?? []).filter(Boolean).map((group) => groupsPrefix + group),
  );
}

function refusal(message: string): HttpError {
  return new HttpError(403, 'unusable-claims', message);
}
