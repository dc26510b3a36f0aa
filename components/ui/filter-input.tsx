'use client';
import { ListFilter } from 'lucide-react';
import {
  useEffect,
  useRef,
  useState,
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
} from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { withKey } from '@/components/navigation/shortcuts';
import { useLocation } from '@/components/navigation/use-location';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';
import { BUTTON } from './button';
import { useDelayed } from './use-delayed';

const TYPING_PAUSE_MS = 120;

type Props = { placeholder: string; onKeyDown?: (event: KeyboardEvent) => void };

/** Edits `q=` in the URL. F puts the cursor in it. */
export function FilterInput({ placeholder, onKeyDown }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useShortcut('filter', () => input.current?.select());
  return (
    <ParamInput
      param="q"
      inputRef={input}
      aria-label="Filter"
      placeholder={withKey(placeholder, 'filter')}
      onKeyDown={onKeyDown}
    />
  );
}

type ParamProps = ComponentProps<'input'> & {
  param: string;
  /** A label, shown in place of the icon. */
  caption?: string;
  inputRef: RefObject<HTMLInputElement | null>;
  /** Validates the text. Invalid text is not written to the URL. */
  faultOf?: (text: string) => string | undefined;
};

/** Edits one parameter of the URL as the user types. */
export function ParamInput({ param, caption, inputRef, faultOf, ...props }: ParamProps): ReactNode {
  const location = useLocation();
  const text = location.get(param) ?? '';
  const [refused, setRefused] = useState<{ fault?: string; over: string }>();
  const fault = refused?.over === text ? refused.fault : undefined;
  const commit = useDelayed(() => {
    const typed = inputRef.current?.value ?? '';
    const found = faultOf?.(typed);
    setRefused({ fault: found, over: text });
    if (found === undefined)
      location.go(location.with({ [param]: typed || undefined, row: undefined }), { replace: true });
  }, TYPING_PAUSE_MS);
  // Typed text is newer than the URL, so the URL sets the input only when it is not focused, as after Back.
  useEffect(() => {
    if (inputRef.current && inputRef.current !== document.activeElement) inputRef.current.value = text;
  }, [text, inputRef]);
  useEffect(() => {
    const leave = (): void => inputRef.current?.blur();
    window.addEventListener('popstate', leave);
    return () => window.removeEventListener('popstate', leave);
  }, [inputRef]);
  return (
    <label className="flex h-7 w-44 max-w-80 grow items-center gap-2 rounded-md border bg-canvas px-2 focus-within:border-accent">
      {caption === undefined ? (
        <ListFilter size={13} aria-hidden className="text-muted" />
      ) : (
        <span className="text-xs font-medium">{caption}</span>
      )}
      <input
        ref={inputRef}
        aria-label={caption}
        aria-invalid={fault !== undefined}
        {...props}
        maxLength={LONGEST_SEARCH}
        spellCheck={false}
        defaultValue={text}
        onChange={commit.restart}
        className="min-w-0 grow text-xs text-ellipsis outline-none placeholder:text-muted"
      />
      {fault !== undefined && (
        <span role="status" className="shrink-0 text-2xs text-degraded">
          {fault}
        </span>
      )}
    </label>
  );
}

export function ClearFilter(): ReactNode {
  return (
    <AppLink href={useLocation().with({ q: undefined })} className={BUTTON}>
      Clear the filter
    </AppLink>
  );
}
