'use client';
import clsx from 'clsx';
import { useMemo, useState, type ReactNode } from 'react';
import { Described } from '@/components/fields/described';
import { Age } from '@/components/live/age';
import { Button } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { blamedYaml, type BlamedLine } from '@/lib/analysis/drift/blame';
import { counted } from '@/lib/k8s/text';
import type { ObjectDetail } from '@/lib/views/object-detail';

const LINES_AT_FIRST = 1500;
const KEY_LINE = /^((?: |- )*)("(?:[^"\\]|\\.)*"|[^\s"]+)(:(?: .*)?)$/;

export function YamlTab({ detail: { object, drift } }: { detail: ObjectDetail }): ReactNode {
  const lines = useMemo(() => blamedYaml(object), [object]);
  const [most, setMost] = useState(LINES_AT_FIRST);
  const hasBlame = lines.some(({ manager }) => manager !== undefined);
  const drifted = drift?.fields.flatMap(({ field }) => field ?? []) ?? [];
  const isDrifted = ({ field }: BlamedLine): boolean =>
    drifted.some((path) => field === path || field.startsWith(`${path}.`) || field.startsWith(`${path}[`));
  return (
    <>
      <div className="flex shrink-0 items-center justify-between gap-2 border-b py-0.5 pr-2 pl-4 text-2xs text-muted">
        {hasBlame
          ? "Each line's manager, and when it last wrote to this object."
          : 'Blame is unavailable: this object came without managedFields.'}
        <CopyButton text={lines.map(({ text }) => `${text}\n`).join('')} label="Copy the YAML" />
      </div>
      <div tabIndex={0} className="min-h-0 grow overflow-auto text-2xs leading-[18px] -outline-offset-2">
        <div className="w-max min-w-full">
          {lines.slice(0, most).map((line, index) => (
            <div
              key={index}
              data-manager={line.manager}
              className={clsx('flex tone-drift', isDrifted(line) && 'bg-tint text-tone')}
            >
              {hasBlame && <Blame line={line} previous={lines[index - 1]} />}
              <pre className="min-h-[18px] px-3">
                <LineText line={line} previous={lines[index - 1]} />
              </pre>
            </div>
          ))}
        </div>
        {lines.length > most && (
          <Button onClick={() => setMost(Infinity)} className="m-3">
            Show {counted(lines.length - most, 'more line')}
          </Button>
        )}
      </div>
    </>
  );
}

/** All lines of a multi-line string belong to one field, which only the first line names. */
function LineText({ line: { text, field }, previous }: { line: BlamedLine; previous?: BlamedLine }): ReactNode {
  const [, indent, key, rest] = KEY_LINE.exec(text) ?? [];
  if (key === undefined || previous?.field === field) return text;
  return (
    <>
      {indent}
      <Described field={field}>{key}</Described>
      {rest}
    </>
  );
}

/** Consecutive lines with the same field manager name it once. */
function Blame({
  line: { manager, managers = [], time },
  previous,
}: {
  line: BlamedLine;
  previous?: BlamedLine;
}): ReactNode {
  const startsRun = previous?.manager !== manager || previous?.time !== time;
  return (
    <span
      title={manager && `${managers.join(', ')}${time === undefined ? '' : `, no later than ${time}`}`}
      className={clsx(
        'sticky left-0 flex w-32 shrink-0 justify-between gap-1 border-r bg-canvas px-2 text-[10px] text-muted select-none @lg:w-44',
        startsRun && 'shadow-[inset_0_1px_var(--color-line)]',
      )}
    >
      {startsRun && <span className="truncate">{manager}</span>}
      {startsRun && time !== undefined && <Age time={time} />}
    </span>
  );
}
