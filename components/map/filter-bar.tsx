'use client';
import clsx from 'clsx';
import { X } from 'lucide-react';
import { useRef, type ReactNode, type RefObject } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { IconButton } from '@/components/ui/button';
import { ParamInput } from '@/components/ui/filter-input';
import { StateLabel } from '@/components/ui/state-label';
import { parseSelector } from '@/lib/k8s/selector';
import { commaList, counted, listed } from '@/lib/k8s/text';
import { STATES } from '@/lib/k8s/vocabulary';

type Props = { labelsRef: RefObject<HTMLInputElement | null>; onEdit: () => void; onClose: () => void };

/** Edits `labels=`, `kinds=` and `states=` in the URL, and says what they leave out. */
export function FilterBar({ labelsRef, onEdit, onClose }: Props): ReactNode {
  const location = useLocation();
  const kindsRef = useRef<HTMLInputElement>(null);
  const { hidden = 0, unknownKinds = [] } = useScreen(({ map }) => map?.filtered) ?? {};
  const chosen = commaList(location.get('states'));
  return (
    <div
      role="group"
      aria-label="Filter of the map"
      onFocus={onEdit}
      className="flex min-h-11 shrink-0 flex-wrap items-center gap-1.5 border-b bg-surface py-2 pr-2 pl-5"
    >
      <ParamInput
        param="labels"
        inputRef={labelsRef}
        caption="Labels"
        placeholder="such as app=web,tier!=db"
        faultOf={(text) => (parseSelector(text) ? undefined : 'not a selector')}
      />
      <ParamInput param="kinds" inputRef={kindsRef} caption="Kinds" placeholder="such as deploy,svc" />
      {STATES.filter((state) => state !== 'static' || chosen.includes(state)).map((state) => {
        const isOn = chosen.includes(state);
        const states = isOn ? chosen.filter((other) => other !== state) : [...chosen, state];
        return (
          <AppLink
            key={state}
            href={location.with({ states: states.join() || undefined })}
            aria-current={isOn ? 'true' : undefined}
            className={clsx(
              'flex h-7 items-center rounded-md border px-2 text-xs hover:bg-sunken',
              isOn ? 'border-accent' : 'border-transparent',
            )}
          >
            {state === 'static' ? state : <StateLabel state={state} />}
          </AppLink>
        );
      })}
      <span role="status" className="ml-auto min-w-28 text-right text-xs text-muted tabular-nums wrap-anywhere">
        {unknownKinds.length > 0
          ? `No ${listed(unknownKinds)} here`
          : hidden > 0 && `${counted(hidden, 'card')} hidden`}
      </span>
      <IconButton icon={X} label="Remove the filter" onClick={onClose} />
    </div>
  );
}
