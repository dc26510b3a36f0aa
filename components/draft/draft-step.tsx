'use client';
import clsx from 'clsx';
import { ArrowDown, ArrowUp, Trash2 } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { IconButton } from '@/components/ui/button';
import { labelPairs } from '@/lib/k8s/selector';
import { viewLabel, type DraftStep } from '@/lib/learn/authored/draft';
import { LONGEST_TITLE } from '@/lib/learn/authored/format';

export const INPUT =
  'block w-full min-w-0 rounded-md border bg-canvas px-2 placeholder:font-normal placeholder:text-muted';

type Props = {
  step: DraftStep;
  number: number;
  isLast: boolean;
  isNew: boolean;
  onChange: (step: DraftStep) => void;
  onMove: (by: -1 | 1) => void;
  onRemove: () => void;
};

export function DraftStepEditor({ step, number, isLast, isNew, onChange, onMove, onRemove }: Props): ReactNode {
  const location = useLocation();
  const title = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (!isNew) return;
    title.current?.focus();
    title.current?.select();
    title.current?.closest('li')?.scrollIntoView({ block: 'nearest' });
  }, [isNew]);
  const { view, labels } = step;
  const place = labels ? `Pods with ${labelPairs(labels).join(', ')}` : viewLabel(view);
  // Not `disabled`, which would drop the keyboard's focus when a step reaches an end.
  const mover = (by: -1 | 1, isAtEnd: boolean): ReactNode => (
    <IconButton
      icon={by < 0 ? ArrowUp : ArrowDown}
      label={`Move step ${number} ${by < 0 ? 'up' : 'down'}`}
      aria-disabled={isAtEnd}
      onClick={() => isAtEnd || onMove(by)}
      className="aria-disabled:opacity-35"
    />
  );
  return (
    <li className="grid grid-cols-[1rem_minmax(0,1fr)] gap-x-1.5 gap-y-1.5 px-3 pt-3 pb-1.5">
      <span className="row-span-3 text-xs leading-7 font-semibold text-muted">{number}</span>
      <input
        ref={title}
        aria-label={`Title of step ${number}`}
        placeholder={viewLabel(view)}
        maxLength={LONGEST_TITLE}
        value={step.title}
        onChange={({ target }) => onChange({ ...step, title: target.value })}
        className={clsx(INPUT, 'h-7')}
      />
      <textarea
        aria-label={`Text of step ${number}`}
        placeholder="What should a newcomer know here? Markdown works."
        rows={3}
        value={step.text}
        onChange={({ target }) => onChange({ ...step, text: target.value })}
        className={clsx(INPUT, 'field-sizing-content min-h-14 resize-none py-1.5 text-xs leading-5')}
      />
      <div className="-mt-1 -mr-1 flex items-center">
        <AppLink
          href={location.to('/map', view)}
          title="Go to this view"
          className="mr-auto truncate pr-2 text-2xs text-muted hover:text-ink hover:underline"
        >
          {place}
          {view.lens !== 'relationships' && ` · ${view.lens}`}
        </AppLink>
        {mover(-1, number === 1)}
        {mover(1, isLast)}
        <IconButton icon={Trash2} label={`Remove step ${number}`} onClick={onRemove} />
      </div>
    </li>
  );
}
