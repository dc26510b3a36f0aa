import { writtenBy } from '@/lib/analysis/audit/names';
import { excerpt } from '@/lib/analysis/loops/writes';
import { unique } from '@/lib/k8s/collections';
import type { Json } from '@/lib/k8s/json';
import { counted } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import { aside, code, figure, heading, list, paragraph, table, type Section, type Text } from './document';
import { objectCell } from './wording';

/** `compared` counts the objects that had a declaration to be compared with. */
export function driftSection(findings: readonly Finding[], compared: number, hasWatched: boolean): Section {
  const drifts = findings
    .filter(({ rule }) => rule === 'drift')
    .toSorted((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info'));
  const loops = findings.filter(({ loop }) => loop !== undefined);
  const objectsOf = (some: readonly Finding[]): number => unique(some.map(({ object }) => object)).length;
  const drifted = objectsOf(drifts);
  const count = figure(drifted, `${drifted === 1 ? 'object has' : 'objects have'} drifted`, 'warning');
  const basis = `${counted(compared, 'object')} could be compared with a declaration.`;
  return {
    title: 'Open drift and loops',
    figures: [
      drifted + compared === 0 ? { ...count, value: '?' } : count,
      ...(hasWatched
        ? [figure(loops.length, `${loops.length === 1 ? 'loop is' : 'loops are'} under way`, 'warning')]
        : []),
    ],
    blocks: [
      paragraph(
        drifted === 0 ? `No drift was found. ${basis}` : `Where the cluster differs from what was declared. ${basis}`,
      ),
      ...table(['Object', 'Field', 'Declared', 'Live', 'Written by'], drifts, driftRow, {
        noun: 'difference',
        rest: (others) => `on ${counted(objectsOf(others), 'object')}`,
      }),
      heading('Loops'),
      ...(loops.length === 0
        ? [
            paragraph(
              hasWatched
                ? 'No fight, revert, recreation or other loop is under way.'
                : 'Not known: this report is of one moment.',
            ),
          ]
        : []),
      ...list(loops, ({ message }) => message, { noun: 'loop', most: 25 }),
    ],
  };
}

function driftRow({ object, field, declared, live, managers = [], audit, since, location, severity }: Finding): Text[] {
  const isSecret = object.startsWith('core/Secret/');
  const shown = (value: Json | undefined, other: Json | undefined): Text => {
    if (value === undefined) return isSecret ? 'not shown' : '–';
    const brief = excerpt(value, other);
    return code(typeof brief === 'string' && brief !== '' ? brief : JSON.stringify(brief));
  };
  const place = aside(location && `${location.file}:${location.line}`);
  const writer = [writtenBy(managers, audit) || 'not recorded', ...aside(since && `no later than ${since}`)];
  if (field !== undefined)
    return [objectCell(object), [code(field), ...place], shown(declared, live), shown(live, declared), writer];
  // An undeclared object has the severity `info`, and a declared object that is missing has a higher one.
  const presence = severity === 'info' ? ['not declared', 'exists'] : ['declared', 'absent'];
  return [objectCell(object), ['the whole object', ...place], ...presence, writer];
}
