'use client';
import { useQueryClient } from '@tanstack/react-query';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Accept } from '@/components/decide/accept';
import { AcceptedNote } from '@/components/decide/accepted-note';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { ObjectLink } from '@/components/ui/object-link';
import { Panel } from '@/components/ui/panel';
import { controlLabel, FRAMEWORKS, type Control } from '@/lib/analysis/posture/controls';
import type { PostureEntry, PostureGroup } from '@/lib/analysis/posture/posture-view';
import { groupBy } from '@/lib/k8s/collections';
import { counted } from '@/lib/k8s/text';

const FIRST_SHOWN = 5;

export function RuleGroup({ group }: { group: PostureGroup }): ReactNode {
  const { rule, title, summary, help, controls, total, entries } = group;
  const location = useLocation();
  const isWhole = location.get('all') === rule || entries.length <= FIRST_SHOWN + 1;
  const shown = isWhole ? entries : entries.slice(0, FIRST_SHOWN);
  const rest = total - shown.length;
  return (
    <Panel title={title} aside={counted(total, 'object')}>
      <div className="space-y-1.5 border-b bg-canvas px-4 py-2.5 text-xs text-muted">
        <p>
          {summary} {help}
        </p>
        <Controls controls={controls} />
      </div>
      <ul className="divide-y">
        {shown.map((entry) => (
          <Entry key={entry.node.id} entry={entry} />
        ))}
      </ul>
      {rest > 0 && (
        <p className="border-t px-4 py-2 text-xs text-muted">
          {isWhole ? (
            `${rest.toLocaleString('en-US')} more. Filter or choose a namespace to narrow the list.`
          ) : (
            <AppLink href={location.with({ all: rule })} className="font-medium text-accent hover:underline">
              Show {entries.length - shown.length} more
            </AppLink>
          )}
        </p>
      )}
    </Panel>
  );
}

function Controls({ controls }: { controls: Control[] }): ReactNode {
  if (controls.length === 0) return null;
  return (
    <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-2xs">
      Evidence for
      {[...groupBy(controls, ({ framework }) => framework)].map(([framework, members]) => (
        <span key={framework} className="inline-flex items-center gap-1">
          {FRAMEWORKS[framework].name}
          {members.map((control) => (
            <abbr
              key={control.id}
              title={`${controlLabel(control)}: ${control.title}`}
              className="rounded border bg-surface px-1 font-medium text-ink no-underline"
            >
              {control.id}
            </abbr>
          ))}
        </span>
      ))}
    </p>
  );
}

function Entry({ entry: { node, findings, related, relatedTotal } }: { entry: PostureEntry }): ReactNode {
  const rest = relatedTotal - related.length;
  const client = useQueryClient();
  const refresh = (): void => void client.invalidateQueries({ queryKey: ['posture'] });
  const open = findings.filter(({ accepted }) => !accepted).map(({ id }) => id);
  return (
    <li data-posture={node.id} className="grid gap-x-4 gap-y-1 px-4 py-2.5 @3xl:grid-cols-[18rem_minmax(0,1fr)_auto]">
      <ObjectLink node={node} className="self-start" />
      <div className={clsx('space-y-1.5', open.length === 0 && '@3xl:col-span-2')}>
        <Messages findings={findings} />
        {findings.map(
          ({ id, accepted }) => accepted && <AcceptedNote key={id} finding={id} accepted={accepted} onDone={refresh} />,
        )}
        {related.length > 0 && (
          <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted">
            {related.map((each) => (
              <ObjectLink key={each.id} node={each} within={node.namespace} />
            ))}
            {rest > 0 && `and ${rest.toLocaleString('en-US')} more`}
          </p>
        )}
      </div>
      {open.length > 0 && (
        <span className="-my-1">
          <Accept findings={open} onDone={refresh} />
        </span>
      )}
    </li>
  );
}

/** Each field gets a line of its own, with the end of its message. Messages that start alike share that sentence. */
function Messages({ findings }: Pick<PostureEntry, 'findings'>): ReactNode {
  const parts = findings.map(({ id, message, field }) => {
    const [sentence, demand] =
      field === undefined ? [message] : message.replace(`, in ${field}`, '').split(`: ${field} `);
    return { id, sentence, field, demand };
  });
  return [...groupBy(parts, ({ sentence }) => sentence)].map(([sentence, members]) => (
    <p key={sentence} className="space-y-0.5 wrap-anywhere">
      {sentence}
      {members.map(
        ({ id, field, demand }) =>
          field !== undefined && (
            <span key={id} className="block text-xs text-muted">
              <code className="text-2xs">{field}</code> {demand}
            </span>
          ),
      )}
    </p>
  ));
}
