'use client';
import { useMutation } from '@tanstack/react-query';
import clsx from 'clsx';
import { Download, Plus } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { useLocation } from '@/components/navigation/use-location';
import { Button } from '@/components/ui/button';
import { download } from '@/components/ui/download';
import {
  EMPTY_DRAFT,
  lastingLabels,
  viewLabel,
  viewSchema,
  type Draft,
  type DraftStep,
} from '@/lib/learn/authored/draft';
import { LONGEST_SUMMARY, LONGEST_TITLE, MOST_BYTES, MOST_STEPS } from '@/lib/learn/authored/format';
import { DraftStepEditor, INPUT } from './draft-step';
import { useDraft } from './use-draft';

export function DraftEditor(): ReactNode {
  const { draft, save, isKept } = useDraft();
  const here = useStepHere();
  const [addedId, setAddedId] = useState<number>();
  const [beforeLoss, setBeforeLoss] = useState<Draft>();
  const addButton = useRef<HTMLButtonElement>(null);
  const { mutate: downloadFile, error } = useMutation({ mutationFn: downloadDraft });
  const { steps } = draft;

  const change = (changes: Partial<Draft>): void => {
    setBeforeLoss(undefined);
    save({ ...draft, ...changes });
  };
  const lose = (changes: Partial<Draft>): void => {
    change(changes);
    setBeforeLoss(draft);
    addButton.current?.focus();
  };
  const add = (step: Omit<DraftStep, 'id'>): void => {
    const id = Math.max(0, ...steps.map((each) => each.id)) + 1;
    setAddedId(id);
    change({ steps: [...steps, { ...step, id }] });
  };
  const move = (step: DraftStep, to: number): void =>
    change({ steps: steps.filter((each) => each !== step).toSpliced(to, 0, step) });

  return (
    <>
      <div className="space-y-2 p-3">
        <div className="flex items-center justify-between gap-2">
          <h2 className="font-semibold">Your walkthrough</h2>
          <Button ref={addButton} disabled={!here || steps.length >= MOST_STEPS} onClick={() => here && add(here)}>
            <Plus size={13} aria-hidden />
            Add this view as a step
          </Button>
        </div>
        {steps.length === 0 ? (
          <p className="text-xs leading-5 text-muted">
            Show a new colleague around. Each step keeps the map’s place, its lens and the selected object, with a few
            words from you.
          </p>
        ) : (
          <>
            <input
              aria-label="Walkthrough title"
              placeholder="Title, such as How an order is placed"
              maxLength={LONGEST_TITLE}
              value={draft.title}
              onChange={({ target }) => change({ title: target.value })}
              className={clsx(INPUT, 'h-7 font-medium')}
            />
            <input
              aria-label="Summary"
              placeholder="Summary, in one sentence"
              maxLength={LONGEST_SUMMARY}
              value={draft.summary}
              onChange={({ target }) => change({ summary: target.value })}
              className={clsx(INPUT, 'h-7 text-xs')}
            />
          </>
        )}
      </div>
      <ol aria-label="Steps" className="min-h-0 divide-y overflow-y-auto border-t empty:hidden">
        {steps.map((step, index) => (
          <DraftStepEditor
            key={step.id}
            step={step}
            number={index + 1}
            isLast={index === steps.length - 1}
            isNew={step.id === addedId}
            onChange={(changed) => change({ steps: steps.with(index, changed) })}
            onMove={(by) => move(step, index + by)}
            onRemove={() => lose({ steps: steps.toSpliced(index, 1) })}
          />
        ))}
      </ol>
      {(steps.length > 0 || beforeLoss) && (
        <div className="space-y-2 border-t p-3 text-xs">
          <div className="flex items-center gap-2">
            {steps.length > 0 && <Button onClick={() => lose(EMPTY_DRAFT)}>Discard</Button>}
            {beforeLoss && <Button onClick={() => change(beforeLoss)}>Undo</Button>}
            {steps.length > 0 && (
              <Button className="ml-auto" onClick={() => downloadFile(draft)}>
                <Download size={13} aria-hidden />
                Download
              </Button>
            )}
          </div>
          <p className="text-muted">
            {isKept ? 'The draft stays in this browser.' : 'This browser cannot keep the draft past a reload.'} To share
            it, put the file in the folder that <code className="whitespace-nowrap">--tours</code> names.
          </p>
          {error && (
            <p role="alert" className="text-degraded">
              {error.message}
            </p>
          )}
        </div>
      )}
    </>
  );
}

/** Undefined while the URL names no view. */
function useStepHere(): Omit<DraftStep, 'id'> | undefined {
  const { params } = useLocation();
  const { data: view } = viewSchema.safeParse(Object.fromEntries([...params].filter(([, value]) => value !== '')));
  const object = useScreen((screen) => (screen.selected === view?.selected ? screen.inspector?.object : undefined));
  if (view === undefined) return undefined;
  const labels = view.selected === undefined ? undefined : lastingLabels(view.selected, object);
  return { title: viewLabel(view).slice(0, LONGEST_TITLE), text: '', view, labels };
}

async function downloadDraft(draft: Draft): Promise<void> {
  // Loaded on demand, because it imports the Markdown parser.
  const { writeDraft } = await import('@/lib/learn/authored/write');
  const { name, text } = writeDraft(draft);
  const file = new Blob([text], { type: 'text/markdown' });
  download(file, name);
  if (file.size > MOST_BYTES)
    throw new Error(`The file is over ${MOST_BYTES / 1024} KiB. Split it, or it will not load.`);
}
