'use client';
import { ArrowDown } from 'lucide-react';
import { memo, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import type { LogBuffer, LogLine } from '@/lib/views/logs/lines';

const NEAR_BOTTOM_PX = 16;

/** Follows the newest line until the user scrolls up. */
export function LogLines({ lines, pattern }: { lines: LogBuffer['lines']; pattern?: RegExp }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [isStuck, setStuck] = useState(true);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!isStuck || element === null) return;
    element.scrollTop = element.scrollHeight;
    lastTop.current = element.scrollTop;
  }, [lines, isStuck]);
  return (
    <div className="relative flex min-h-0 grow bg-canvas">
      <div
        ref={scroller}
        role="log"
        aria-label="Log"
        aria-live="off"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          if (scrollHeight - scrollTop - clientHeight < NEAR_BOTTOM_PX) setStuck(true);
          else if (scrollTop < lastTop.current) setStuck(false);
          lastTop.current = scrollTop;
        }}
        className="min-w-0 grow overflow-y-auto py-1.5 font-mono text-2xs -outline-offset-2 [font-variant-ligatures:none]"
      >
        {lines.map((line) => (
          <Line key={line.number} line={line} pattern={pattern} />
        ))}
      </div>
      {!isStuck && (
        <Button onClick={() => setStuck(true)} className="absolute right-4 bottom-3 shadow-float">
          <ArrowDown size={13} aria-hidden />
          Newest
        </Button>
      )}
    </div>
  );
}

const Line = memo(function Line({ line: { time, text }, pattern }: { line: LogLine; pattern?: RegExp }): ReactNode {
  const mark = (part: string, index: number): ReactNode =>
    index % 2 === 0 ? (
      part
    ) : (
      <mark key={index} className="rounded-xs bg-progressing/30 text-ink">
        {part}
      </mark>
    );
  return (
    <p className="flex gap-2 px-4 py-px hover:bg-sunken">
      <time dateTime={time} title={time} className="w-[8ch] shrink-0 text-muted select-none">
        {time && new Date(time).toTimeString().slice(0, 8)}
      </time>
      <span className="min-w-0 whitespace-pre-wrap wrap-anywhere">
        {pattern ? text.split(pattern).map(mark) : text}
      </span>
    </p>
  );
});
