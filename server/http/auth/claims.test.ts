import { expect, it } from 'vitest';
import { identityFromClaims, type ClaimMapping } from './claims';

type Case<Outcome> = [Record<string, unknown>, Partial<ClaimMapping>, Outcome];

const read = (claims: object, mapping: Partial<ClaimMapping>) =>
  identityFromClaims({ sub: 'a', ...claims }, { issuer: 'https://id', userClaim: 'sub', groupsClaim: 'g', ...mapping });

it.each<Case<object>>([
  [{}, {}, { user: 'https://id#a', groups: [] }],
  [{ email_verified: false }, { userPrefix: '-' }, { user: 'a' }],
  [{ email: 'a@b' }, { userClaim: 'email' }, { user: 'a@b' }],
  [{ email: 'a@b', email_verified: true }, { userClaim: 'email', userPrefix: 'oidc:' }, { user: 'oidc:a@b' }],
  [{ g: 'one' }, {}, { groups: ['one'] }],
  [{ g: null }, {}, { groups: [] }],
  [{ g: ['x', '', 'system:masters'] }, { groupsPrefix: 'oidc:' }, { groups: ['oidc:x', 'oidc:system:masters'] }],
  [{ g: ['tem:masters'] }, { groupsPrefix: 'sys' }, { groups: [] }],
  [{ g: ['x'] }, { groupsClaim: undefined }, { groups: [] }],
])('reads %j under %j', (claims, mapping, identity) => expect(read(claims, mapping)).toMatchObject(identity));

it.each<Case<string>>([
  [{}, { userClaim: 'email' }, '"email" claim'],
  [{ sub: 7 }, {}, '"sub" claim'],
  [{ email: 'a@b', email_verified: 'true' }, { userClaim: 'email' }, 'not verified'],
  [{ g: [1] }, {}, '"g" claim'],
  [{ sub: 'system:node:n1' }, { userPrefix: '-' }, 'kept for Kubernetes'],
])('refuses %j under %j', (claims, mapping, words) => expect(() => read(claims, mapping)).toThrow(words));
