// Where the generic rules find no evidence, a printer column called Status or Ready tells which field to read.
import type { Field } from '@/lib/k8s/field';
import { compileJsonPath } from '@/lib/k8s/json-path';
import { compareStates } from '@/lib/k8s/state-counts';
import { specGap } from './conditions';
import type { RuleContext, Summary } from './definition';
import { RUN_KINDS } from './generic-health/generic';
import { definitionOf, NO_STATUS } from './generic-health/status-promise';
import { toneOf } from './generic-health/vocabulary';
import type { Health } from './health';
import type { PrinterColumn } from './printer-columns';

const PHASE_COLUMN = /^((current|overall|sync)[ _-]?)?(status|state|phase|health|result)$/i;
const READY_COLUMN = /^(ready|healthy|available|synced|succeeded|valid)$/i;

export function healthByColumns(subject: Summary, ctx: RuleContext): Health | undefined {
  const { state, reason, configured } = subject.health;
  if (state !== 'unknown' || reason === NO_STATUS || configured || !subject.applied) return undefined;
  const columns = (definitionOf(subject, ctx)?.facts.printerColumns ?? []).filter(
    ({ name, path }) => path.startsWith('.status') && (PHASE_COLUMN.test(name) || READY_COLUMN.test(name)),
  );
  if (columns.length === 0) return undefined;
  const object = ctx.body(subject.id);
  const found = columns.flatMap((column) =>
    compileJsonPath(column.path)(object).map((field) => healthOfCell(column, field, subject.kind)),
  );
  const [worst] = found.filter((each) => each !== undefined).sort((a, b) => compareStates(a.state, b.state));
  // An unrecognized value in another column may mean a failure, so do not report converged.
  return worst?.state === 'converged' && found.includes(undefined) ? undefined : worst;
}

function healthOfCell({ name }: PrinterColumn, field: Field, kind: string): Health | undefined {
  const text = typeof field.value === 'boolean' ? String(field.value) : (field.string ?? '');
  const gaps = [specGap('a settled state', field.path, text)];
  // A column's name is weak evidence, so no deadline applies.
  const underWay = (reason: string): Health => ({ state: 'progressing', reason, gaps, openEnded: true });
  if (READY_COLUMN.test(name)) {
    const [, have, want] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
    if (have) return Number(have) < Number(want) ? underWay(`${name} is ${text}`) : { state: 'converged' };
    if (/^(true|yes)$/i.test(text)) return { state: 'converged' };
    if (/^(false|no)$/i.test(text)) return underWay(`${name} is ${text}`);
  }
  // Ignore sentences and values with digits: "0 failed" is not a failure.
  switch (text.split(' ').length > 3 || /\d/.test(text) ? undefined : toneOf(text)) {
    case 'success':
      return RUN_KINDS.test(kind) && /^running$/i.test(text) ? underWay(text) : { state: 'converged' };
    case 'failure':
      return { state: 'degraded', reason: text, gaps };
    case 'pause':
      return { state: 'suspended', reason: text };
    case 'work':
    case 'unready':
      return underWay(text);
    default:
      return undefined;
  }
}
