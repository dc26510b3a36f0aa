import { readFile } from 'node:fs/promises';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { durationOf, LONGEST_WAIT } from '@/lib/k8s/duration';
import { errorMessage } from '@/lib/k8s/text';
import { OidcSignIn } from '@/server/http/auth/oidc';
import { isPrivateChannel } from '@/server/http/auth/provider';
import { addressRangeOf, proxySignIn, type AddressRange } from '@/server/http/auth/proxy';
import { randomSecret } from '@/server/http/auth/secrets';
import type { SignIn } from '@/server/http/auth/sign-in';
import type { SignInStore } from '@/server/http/auth/sign-in-store';
import { tokenSignIn } from '@/server/http/auth/token';
import { isLoopback } from '@/server/platform/hosts';
import { decodeText } from '@/server/platform/text/decode-text';
import { SourceError } from '@/server/sources/source-error';

export type AuthFlags = {
  auth?: SignIn['mode'];
  publicUrl?: URL;
  sessionMaxAge: number;
  trustedProxy?: AddressRange[];
  authToken?: string;
  authTokenFile?: string;
  oidcIssuer?: string;
  oidcClientId?: string;
  oidcClientSecret?: string;
  oidcClientSecretFile?: string;
  oidcScopes?: string;
  oidcUserClaim?: string;
  oidcUserPrefix?: string;
  oidcGroupsClaim?: string;
  oidcGroupsPrefix?: string;
};

const USUAL = { maxAge: '12h', scopes: 'openid,email,profile', userClaim: 'sub' };
/** Guesses are not rate-limited, so a token must be too long to guess. */
const TOKEN = /^[!-~]{16,1024}$/;
const MODE_OF_FLAG = [
  [/^authToken/, 'token'],
  [/^oidc/, 'oidc'],
  [/^trustedProxy/, 'proxy'],
] as const;

/** Secrets get no parser here, because Commander repeats a refused value in its error. */
export function withAuthOptions(command: Command): Command {
  const maxAge = new Option('--session-max-age <duration>', 'how long a sign-in lasts').argParser(parseMaxAge);
  return command
    .addOption(new Option('--auth <mode>', 'how viewers sign in').choices(['token', 'oidc', 'proxy']))
    .option('--public-url <url>', 'the address at which browsers reach Driftmap', parsePublicUrl)
    .addOption(maxAge.default(durationOf(USUAL.maxAge), USUAL.maxAge))
    .option('--auth-token <token>', 'the shared token; without one, a new one is printed')
    .option('--auth-token-file <file>', 'a file that holds the shared token')
    .option('--trusted-proxy <cidr>', 'where X-Forwarded-User is believed from (repeatable)', parseRanges)
    .option('--oidc-issuer <url>', "the OpenID Connect provider's issuer", parseIssuer)
    .option('--oidc-client-id <id>', "Driftmap's client id at the provider")
    .option('--oidc-client-secret <secret>', 'its secret; a public client has none')
    .option('--oidc-client-secret-file <file>', 'a file that holds its secret')
    .option('--oidc-scopes <list>', `the scopes to ask for (default: ${USUAL.scopes})`)
    .option('--oidc-user-claim <claim>', `the claim that names the user (default: ${USUAL.userClaim})`)
    .option('--oidc-user-prefix <text>', 'put before user names; "-" for none (default: "ISSUER#", none for email)')
    .option('--oidc-groups-claim <claim>', "the claim that lists the user's groups")
    .option('--oidc-groups-prefix <text>', 'put before group names');
}

/**
 * Without `signIn`, only the local user gets in, on loopback. `newToken` is a generated token, which the caller must
 * print.
 */
export async function signInFrom(
  flags: AuthFlags & { host: string },
  store?: SignInStore,
): Promise<{ signIn?: SignIn; newToken?: string }> {
  refuseStrayFlags(flags);
  const settings = { maxAgeMs: flags.sessionMaxAge, publicUrl: flags.publicUrl, store };
  switch (flags.auth) {
    case undefined:
      if (isLoopback(flags.host) && flags.publicUrl === undefined) return {};
      return fail(
        `Without a sign-in Driftmap is for loopback only, so ${flags.publicUrl ? '--public-url' : `--host ${flags.host}`} needs --auth.`,
        'Add --auth token, oidc or proxy, or forward the port over SSH.',
      );
    case 'token': {
      const given = await secretFrom('--auth-token', flags.authToken, flags.authTokenFile);
      if (given === undefined && store) {
        fail(
          'With --history-url the token must be given, since each replica would make another.',
          'Give --auth-token-file, or DRIFTMAP_AUTH_TOKEN.',
        );
      }
      const token = given ?? randomSecret();
      if (!TOKEN.test(token)) {
        fail('The token must be 16 to 1024 ASCII characters, without spaces.', 'Make one with `openssl rand -hex 32`.');
      }
      return { signIn: tokenSignIn(token, settings), newToken: given === undefined ? token : undefined };
    }
    case 'proxy':
      if (!flags.trustedProxy?.length) {
        fail('--auth proxy needs --trusted-proxy.', 'Give the addresses that the proxy connects from, as a CIDR.');
      }
      return { signIn: proxySignIn(flags.trustedProxy, settings.maxAgeMs) };
    case 'oidc': {
      if (!flags.oidcIssuer || !flags.oidcClientId) fail('--auth oidc needs --oidc-issuer and --oidc-client-id.');
      if (!isLoopback(flags.host) && flags.publicUrl === undefined) {
        fail('--auth oidc needs --public-url, except on loopback.', 'The provider sends browsers back to it.');
      }
      const signIn = new OidcSignIn({
        ...settings,
        issuer: flags.oidcIssuer,
        clientId: flags.oidcClientId,
        clientSecret: await secretFrom('--oidc-client-secret', flags.oidcClientSecret, flags.oidcClientSecretFile),
        scopes: listOf(flags.oidcScopes || USUAL.scopes),
        userClaim: flags.oidcUserClaim || USUAL.userClaim,
        userPrefix: flags.oidcUserPrefix || undefined,
        groupsClaim: flags.oidcGroupsClaim || undefined,
        groupsPrefix: flags.oidcGroupsPrefix,
      });
      return { signIn };
    }
  }
}

/** Otherwise a user who gives a token and forgets --auth would believe that the dashboard is protected. */
function refuseStrayFlags(flags: AuthFlags): void {
  for (const [name, value] of Object.entries(flags)) {
    const mode = MODE_OF_FLAG.find(([pattern]) => pattern.test(name))?.[1];
    if (mode === undefined || mode === flags.auth || !value) continue;
    fail(`--${name.replace(/[A-Z]/g, '-$&').toLowerCase()} has no effect without --auth ${mode}.`);
  }
}

async function secretFrom(flag: string, given?: string, file?: string): Promise<string | undefined> {
  if (given && file) fail(`Give ${flag} or ${flag}-file, not both.`);
  if (!file) return given?.trim() || undefined;
  const bytes = await readFile(file).catch((error: unknown) => fail(`Cannot read ${file}: ${errorMessage(error)}`));
  return decodeText(bytes).trim() || fail(`${file}, given as ${flag}-file, is empty.`);
}

function fail(message: string, fix?: string): never {
  throw new SourceError({ message, fix });
}

function listOf(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function parseMaxAge(text: string): number {
  const age = durationOf(text);
  if (age > 0 && age <= durationOf(LONGEST_WAIT)) return age;
  throw new InvalidArgumentError(`It must be a duration such as 30m or 12h, and at most ${LONGEST_WAIT}.`);
}

function parsePublicUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw new InvalidArgumentError('It must be an address without a path, such as https://driftmap.example.com.');
}

function parseIssuer(text: string): string {
  // A .well-known URL is refused, because openid-client would then skip its check of the issuer.
  if (URL.canParse(text) && isPrivateChannel(new URL(text)) && !/[?#@]|\/\.well-known\//.test(text)) return text;
  throw new InvalidArgumentError(
    "It must be the issuer's https address, without /.well-known/…. Plain http is for loopback only.",
  );
}

function parseRanges(text: string, earlier: AddressRange[] = []): AddressRange[] {
  const ranges = listOf(text).map(addressRangeOf);
  if (ranges.length > 0 && ranges.every((range) => range !== undefined)) return [...earlier, ...ranges];
  throw new InvalidArgumentError('It must be an address or a CIDR, such as 10.42.0.0/16.');
}
