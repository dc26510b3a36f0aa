// What the words in phases, condition types and reasons mean across operators.

/**
 * `failure` is definite. `trouble`, such as something missing, may be harmless if all else is healthy. `unready` is a
 * negated success with no reason given.
 */
export type Tone = 'failure' | 'trouble' | 'pause' | 'work' | 'unready' | 'success';

/** Whole words, as patterns. */
const WORDS: Record<Tone, string> = {
  failure: `fail(s|ed|ing|ures?)? err(ors?|ored|oring)? degraded invalid stalled stuck broken fatal faulted faulty critical
    crash(ed|ing|loop)? backoff rejected denied refused forbidden unauthori[sz]ed unauthenticated unhealthy unreachable
    unschedulable unrecoverable unsupported unsuccessful unable cannot exceeded timeout timedout abort(ed)? corrupt(ed)?
    misconfigured misconfiguration malformed incompatible exception panic dead lost red bad abnormal oom oomkilled killed
    evicted infeasible revoked impaired exhausted terminal recoverable fallback`,
  trouble: `missing absent conflict(s|ed|ing)? mismatch(ed)? warn(ing)?s? insufficient expired blocked pressure violations?
    orphan(ed)? offline disconnected problems? cancell?ed inconclusive`,
  pause: 'paused? suspend(ed)? hibernat(ed|ion) stopped halted sleeping asleep frozen ignored disabled',
  work: `progress(ing)? inprogress pending wait(ing)? awaiting queued init initiated new started requested submitted
    reconciling creating updating upgrading downgrading deleting terminating provisioning initiali[sz]ing installing
    uninstalling deploying starting restarting stopping pausing suspending resuming hibernating scaling resizing rolling
    syncing processing preparing building configuring reconfiguring applying issuing renewing restoring recovering
    migrating rebalancing draining bootstrapping launching scheduling validating verifying promoting finali[sz]ing
    retry(ing)? unpacking pulling downloading uploading importing cloning loading connecting joining binding attaching
    detaching modifying changing rotating remediating repairing planning generating registering activating removing
    destroying executing working ongoing setting backing outdated yellow`,
  unready: `unavailable unready incomplete partial(ly)? unbound unscheduled unsynced unresolved unreconciled uninitiali[sz]ed
    inactive`,
  success: `ready available healthy succeeded success(ful(ly)?)? complete(d)? done finished ok green good normal active
    running online live stable synced synchroni[sz]ed insync uptodate reconciled established accepted admitted approved
    valid validated verified bound provisioned deployed installed applied created updated upgraded configured programmed
    resolved issued initiali[sz]ed bootstrapped launched registered scheduled connected attached published released
    compliant passed serving operational reachable discoverable enforced processed restored satisfied exists enabled`,
};

const PATTERNS = Object.entries(WORDS).map(
  ([tone, words]) => [tone as Tone, new RegExp(`^(${words.trim().split(/\s+/).join('|')})$`)] as const,
);

const PHRASES: readonly (readonly [RegExp, string])[] = [
  [/\bup to date\b/g, 'uptodate'],
  [/\bat latest\b/g, 'uptodate'],
  [/\bout of (sync|date)\b/g, 'outdated'],
  [/\bin sync\b/g, 'insync'],
  [/\btimed? out\b/g, 'timeout'],
  [/\balready exists?\b/g, 'conflict'],
  [/\blimit reached\b/g, 'exceeded'],
  [/\b(scaled (down )?to zero|(powered|switched|turned) off|shut ?off)\b/g, 'stopped'],
  // Matches only the whole text: "UnexpectedShutdown" is not a deliberate stop.
  [/^shut ?down$/g, 'stopped'],
  [/\bback off\b/g, 'backoff'],
  [/\b(not found|not exists?)\b/g, 'missing'],
  [/\b(not|non) (valid|allowed|supported|permitted|accepted|compliant)\b/g, 'invalid'],
  [/\b(could|can) not\b/g, 'cannot'],
  [/\bbeing \w+/g, 'inprogress'],
  [/\bnot yet\b/g, 'pending not'],
];

const NEGATIONS = new Set(['not', 'no', 'non', 'without']);
/** A negation reaches this many words: "NoPodReady". */
const NEGATION_REACH = 2;
/** A controller's message can run to pages; its gist comes first. */
const MOST_CHARACTERS = 200;

function wordsOf(text: string): string[] {
  const spaced = text
    .slice(0, MOST_CHARACTERS)
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ');
  return PHRASES.reduce((result, [phrase, word]) => result.replace(phrase, word), spaced).split(' ');
}

/** The tone of each word that has one, in order. "NotReady" is unready; "NoErrors" and "NotPaused" say nothing. */
export function tonesIn(text: string): Tone[] {
  let reach = 0;
  return wordsOf(text).flatMap((word): Tone[] => {
    const isNegated = reach > 0;
    reach = NEGATIONS.has(word) ? NEGATION_REACH : reach - 1;
    const tone = PATTERNS.find(([, pattern]) => pattern.test(word))?.[0];
    if (tone === undefined) return [];
    reach = 0;
    if (!isNegated) return [tone];
    return tone === 'success' ? ['unready'] : [];
  });
}

/** The tone of a phase or reason. A negative word wins, or else the last word: "ScalingComplete", "UpdatePending". */
export function toneOf(text: string | undefined): Tone | undefined {
  const tones = tonesIn(text ?? '');
  if (tones.includes('failure')) return 'failure';
  if (/^(a?wait|pending)/i.test(text ?? '')) return 'work';
  if (tones.includes('trouble')) return 'trouble';
  if (tones.includes('pause')) return 'pause';
  if (tones.includes('unready')) return tones.includes('work') ? 'work' : 'unready';
  return tones.at(-1);
}
