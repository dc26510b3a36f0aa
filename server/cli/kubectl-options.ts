// The connection flags that kubectl has, so that `kubectl driftmap` takes what any other kubectl command does.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { durationOf, LONGEST_WAIT } from '@/lib/k8s/duration';
import type { Overrides } from '@/server/sources/cluster/connect/overrides';
import type { Target } from '@/server/sources/cluster/connect/target';
import { SourceError } from '@/server/sources/source-error';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/g;
const SWITCH_ON = /^(-A|--all-namespaces|--insecure-skip-tls-verify)=true$/;

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function kubectlOptions(): Option[] {
  return [
    new Option('--as <user>', 'impersonate this user').argParser(parseName),
    new Option('--as-group <group>', 'and this group (repeatable)').argParser<string[]>(repeated),
    new Option('--as-uid <uid>', 'and this UID'),
    new Option('--request-timeout <time>', 'the longest wait for an answer, such as 5s').argParser(parseTimeout),
    new Option('--cluster <name>', "the kubeconfig's cluster to use").argParser(parseName),
    new Option('--user <name>', "the kubeconfig's user to use").argParser(parseName),
    new Option('-s, --server <url>', "the API server's address").argParser(parseName),
    new Option('--token <token>', 'a bearer token').argParser(parseName),
    new Option('--client-certificate <file>', 'a certificate for TLS').argParser(parseFile),
    new Option('--client-key <file>', "that certificate's key").argParser(parseFile),
    new Option('--certificate-authority <file>', 'the authority to trust').argParser(parseFile),
    new Option('--tls-server-name <name>', "the name to expect in the server's certificate"),
    new Option('--insecure-skip-tls-verify', "do not check the server's certificate").conflicts('certificateAuthority'),
  ].map((option) => option.conflicts(['from', 'demo']));
}

/**
 * kubectl's switches take a value too, as in --insecure-skip-tls-verify=true. Commander's do not. `=false` stays refused:
 * if it were dropped, the flag's variable could still turn the switch on.
 */
export function withPlainSwitches(words: readonly string[]): string[] {
  return words.map((word) => word.replace(SWITCH_ON, '$1'));
}

export function overridesOf(flags: Overrides): Overrides {
  if ((flags.clientCertificate === undefined) !== (flags.clientKey === undefined)) {
    throw new SourceError({ message: '--client-certificate and --client-key need each other.', fix: 'Give both.' });
  }
  const names = kubectlOptions().map((option) => option.attributeName() as keyof Overrides);
  return Object.fromEntries(names.map((name) => [name, flags[name]]));
}

/**
 * The flags for a restore command, so that it reaches the displayed cluster even after the current context changes.
 * They hold no credential.
 */
export function kubectlFlags(target: Target, flags: Overrides & { kubeconfig?: string }): string[] {
  const hasContext = !target.isInCluster && !target.isFromFlags;
  const values = {
    kubeconfig: flags.kubeconfig && resolve(flags.kubeconfig),
    context: hasContext ? target.context : undefined,
    cluster: flags.cluster,
    user: flags.user,
    server: flags.server && target.server,
    'certificate-authority': flags.certificateAuthority && resolve(flags.certificateAuthority),
    'tls-server-name': flags.tlsServerName,
    'insecure-skip-tls-verify': flags.insecureSkipTlsVerify && 'true',
    as: flags.as,
    'as-group': flags.asGroup,
    'as-uid': flags.asUid,
  };
  return Object.entries(values).flatMap(([name, value]) => [value || []].flat().map((each) => `--${name}=${each}`));
}

/** `--as "$WHO"` with an unset variable must not quietly read with the context's own rights. */
function parseName(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

/** Checked here, because a later read error would blame the kubeconfig instead of the flag. */
function parseFile(path: string): string {
  if (!existsSync(path)) throw new InvalidArgumentError('There is no such file.');
  return path;
}

/** A Go duration, or a number of seconds. */
function parseTimeout(text: string): number {
  const spelt = /^\d+$/.test(text) ? `${text}s` : text;
  const parts = [...spelt.matchAll(PART)];
  const total = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  if (parts.length > 0 && spelt.replace(PART, '') === '' && total <= durationOf(LONGEST_WAIT)) return Math.ceil(total);
  throw new InvalidArgumentError('It must be a duration such as 500ms, 5s or 1m30s, or a number of seconds.');
}
