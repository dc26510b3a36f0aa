'use client';
import clsx from 'clsx';
import { useMemo, type ReactNode } from 'react';
import { Waiting } from '@/components/live/waiting';
import { MessageNotice, Notice } from '@/components/ui/notice';
import { counted } from '@/lib/k8s/text';
import type { ContainerChoice } from '@/lib/views/logs/choices';
import { MOST_LINES, searchPattern } from '@/lib/views/logs/lines';
import type { LogLink } from './follow-log';
import { LogLines } from './log-lines';
import { useLog } from './use-log';

const WORDS = { connecting: 'Connecting…', following: 'Following', ended: 'End of the log', lost: 'Reconnecting…' };

type Props = { url: string; container: ContainerChoice; isPrevious: boolean; find: string };

export function LogView({ url, container, isPrevious, find }: Props): ReactNode {
  const { lines, link } = useLog(url, container, isPrevious);
  const pattern = useMemo(() => searchPattern(find), [find]);
  const shown = useMemo(() => (pattern ? lines.filter(({ text }) => pattern.test(text)) : lines), [lines, pattern]);
  if (lines.length === 0) return <NoLines link={link} />;
  const held = `${lines.length === MOST_LINES ? 'the last ' : ''}${counted(lines.length, 'line')}`;
  return (
    <>
      {shown.length > 0 ? (
        <LogLines lines={shown} pattern={pattern} />
      ) : (
        <Notice title="No line matches">New lines are searched as they come.</Notice>
      )}
      <footer className="flex shrink-0 items-center gap-1.5 border-t px-4 py-1 text-2xs text-muted">
        <span
          aria-hidden
          className={clsx(
            'size-1.5 shrink-0 rounded-full',
            link.status === 'following' ? 'bg-converged' : link.status === 'ended' ? 'bg-wire' : 'bg-progressing',
          )}
        />
        <span role="status" className="min-w-0 grow wrap-anywhere">
          {link.status === 'refused' ? link.message : WORDS[link.status]}
        </span>
        <span className="shrink-0 tabular-nums">
          {pattern ? `${shown.length.toLocaleString('en-US')} of ${held}` : held}
        </span>
      </footer>
    </>
  );
}

function NoLines({ link }: { link: LogLink }): ReactNode {
  switch (link.status) {
    case 'connecting':
      return <Waiting />;
    case 'following':
      return <Notice title="Nothing written yet">Lines appear here as the container writes them.</Notice>;
    case 'ended':
      return <Notice title="The log is empty">The container wrote nothing.</Notice>;
    case 'lost':
      return <Notice title="Reconnecting">The connection to the log was lost.</Notice>;
    case 'refused':
      return <MessageNotice message={link.message} />;
  }
}
