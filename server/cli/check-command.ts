import { Command, Option } from 'commander';
import { RULES } from '@/lib/analysis';
import { against } from '@/lib/analysis/drift/baselines/against';
import type { Baseline } from '@/lib/analysis/drift/baselines/baseline';
import { driftSummary } from '@/lib/analysis/drift/report';
import type { ClusterView, RuleFilter } from '@/lib/analysis/health/cluster-view';
import { incidentsWithin } from '@/lib/analysis/incidents/findings';
import { narrowed } from '@/lib/analysis/incidents/incident';
import { allFindings, type ListOptions } from '@/lib/analysis/posture/all-findings';
import { postureRules } from '@/lib/analysis/posture/posture';
import { findingsText } from '@/lib/export/findings-text';
import { toSarif } from '@/lib/export/sarif';
import { unique } from '@/lib/k8s/collections';
import { sumCounts } from '@/lib/k8s/state-counts';
import { SEVERITIES, type Severity } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import { tally } from '@/lib/views/tallies';
import { unchecked, type Unchecked } from '@/lib/views/unchecked';
import manifest from '@/package.json' with { type: 'json' };
import type { Engine } from '@/server/engine/engine';
import { hasBaselineFiles } from '@/server/history/baselines';
import { log, print } from '@/server/platform/log';
import { outputOption } from './output-option';
import { openEngine, readOnce } from './read-once';
import { ruleFilter, ruleOptions, type RuleOptions } from './rule-options';
import { auditLogOption, withSourceOptions } from './source-options';
import { digestKeyOf, withStorageOptions } from './storage-options';
import { storedAcceptances } from './stored-acceptances';
import { usingBaselines, type BaselineOptions } from './using-baselines';
import { withAdoptions } from './with-adoptions';

type CheckOptions = BaselineOptions &
  RuleOptions &
  ListOptions & { baseline?: string; output: keyof typeof FORMATS; failOn: Severity };
type Outcome = Unchecked & {
  db: ClusterView;
  namespaces: readonly string[];
  found: readonly Finding[];
  isChecked: RuleFilter;
};

const EXIT = { passed: 0, found: 1, unread: 2 };

const FORMATS = {
  text: ({ db, namespaces, found, failures, omissions, isChecked }: Outcome): string =>
    findingsText(
      incidentsWithin(db, namespaces).flatMap(
        (incident) => narrowed(incident, ({ rule, accepted }) => isChecked(rule) && !accepted) ?? [],
      ),
      {
        counts: sumCounts((namespaces.length > 0 ? namespaces : [undefined]).map((name) => tally(db, name))),
        now: db.now,
        rules: RULES.every(({ id }) => isChecked(id)) ? undefined : RULES.map(({ id }) => id).filter(isChecked),
        failures,
        accepted: found.filter(({ accepted }) => accepted),
        isPartial:
          failures.length + omissions.length > 0 || db.topology.coverage().some(({ status }) => status !== 'synced'),
      },
      found.filter(({ posture, accepted }) => posture && !accepted),
    ),
  json: ({ found, failures }: Outcome): string =>
    JSON.stringify({ findings: found, ...(failures.length > 0 && { unchecked: failures }) }, undefined, 2),
  sarif: ({ found, failures }: Outcome): string =>
    JSON.stringify(toSarif(found, manifest.version, failures), undefined, 2),
};

export function checkCommand(): Command {
  const [only, skipped] = ruleOptions();
  return withStorageOptions(withSourceOptions(new Command('check')))
    .description('print what needs attention; exit 1 if anything does, 2 if something could not be checked')
    .addOption(outputOption(Object.keys(FORMATS)))
    .addOption(
      new Option('--fail-on <severity>', 'exit 1 on a finding this severe').choices(SEVERITIES).default('warning'),
    )
    .addOption(
      new Option('--baseline <name>', 'report drift from this baseline, not from declarations').conflicts('desired'),
    )
    .addOption(only)
    .addOption(skipped)
    .addOption(auditLogOption())
    .option('--include-system', "report the posture of Kubernetes' own components too")
    .option('--no-posture', 'leave out posture findings')
    .action(check);
}

async function check(options: CheckOptions): Promise<void> {
  const isChecked = ruleFilter(options);
  const { db, engine } = await read(options);
  const namespaces = unique(options.namespace ?? []);
  const { failures, omissions } = unchecked(db, namespaces, engine.source.info.type, isChecked);
  const warnings = [
    ...omissions,
    ...(options.baseline === undefined && isChecked('drift') ? driftWarnings(db, namespaces) : []),
  ];
  for (const message of unique(warnings)) if (!failures.includes(message)) log(`warning: ${message}`);
  // Unreadable input was already logged, with its fix.
  const told = db.unreadableFor(isChecked).map(({ message }) => message);
  for (const message of failures) if (!told.includes(message)) log(`error: ${message}`);
  if (told.length > 0) log('error: The check is incomplete, because of what could not be read.');

  const failing = SEVERITIES.slice(0, SEVERITIES.indexOf(options.failOn) + 1);
  const posture = options.posture && postureRules(db).some(({ id }) => isChecked(id));
  const asked = allFindings(db, namespaces, { ...options, posture }).filter(({ rule }) => isChecked(rule));
  const found = options.output === 'json' ? await withAdoptions(db, asked, engine.redactor) : asked;
  const hasFound = found.some(({ severity, accepted }) => !accepted && failing.includes(severity));
  process.exitCode = failures.length > 0 ? EXIT.unread : hasFound ? EXIT.found : EXIT.passed;
  print(FORMATS[options.output]({ db, namespaces, found, failures, omissions, isChecked }));
}

async function read(options: CheckOptions): Promise<{ db: ClusterView; engine: Engine }> {
  const { baseline: name } = options;
  // Most checks run without a data folder, as in CI, and must not create one.
  const hasStored = options.historyUrl !== undefined || hasBaselineFiles(options.dataDir);
  const readWith = async (engine: Engine, baseline?: Baseline): ReturnType<typeof read> => {
    if (hasStored) engine.settings.accept(await storedAcceptances(engine, options));
    return { db: against(await readOnce(options, engine), baseline), engine };
  };
  if (name === undefined) {
    return readWith(await openEngine(options, { digestKey: hasStored ? await digestKeyOf(options) : undefined }));
  }
  return usingBaselines(options, async (baselines, engine) => readWith(engine, await baselines.open(name, engine)));
}

/** Notices about drift that could not be checked, for example that Helm's records cannot be read. */
function driftWarnings(db: ClusterView, namespaces: readonly string[]): string[] {
  const notices = (namespaces.length > 0 ? namespaces : [null]).flatMap((name) => driftSummary(db, name).notices);
  // The 'not-comparable' notice was already logged once for all namespaces.
  return notices.filter(({ code }) => code !== 'not-comparable').map(({ message }) => message);
}
