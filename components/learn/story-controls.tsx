'use client';
import { Pause, Play, RotateCcw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { send } from '@/components/live/send';
import { useLocation } from '@/components/navigation/use-location';
import { Button } from '@/components/ui/button';
import type { Playback } from '@/lib/k8s/source-info';

/** Pause and restart for the demo. They act on the server, so every open tab follows. */
export function StoryControls({ state }: Pick<Playback, 'state'>): ReactNode {
  const location = useLocation();
  const [refusal, setRefusal] = useState<string>();
  const [isRestarting, setRestarting] = useState(false);
  const ask = async (action: 'pause' | 'play' | 'restart'): Promise<boolean> => {
    const error = await send('POST', location.to('/api/v1/playback', { action, at: undefined }));
    setRefusal(error?.message);
    return error === undefined;
  };
  const restart = async (): Promise<void> => {
    setRestarting(true);
    // Reloading the page drops cached data and any `at=`, which lie in the future after a restart.
    if (await ask('restart')) window.location.assign(location.with({ at: undefined }));
    else setRestarting(false);
  };
  const [Icon, label, action] =
    state === 'paused' ? [Play, 'Play', 'play' as const] : [Pause, 'Pause', 'pause' as const];
  return (
    <>
      {refusal && (
        <p role="alert" className="min-w-0 truncate text-tone tone-degraded">
          {refusal}
        </p>
      )}
      {state !== 'ended' && (
        <Button onClick={() => void ask(action)} className="justify-center sm:w-19">
          <Icon size={13} aria-hidden />
          <span className="max-sm:sr-only">{label}</span>
        </Button>
      )}
      <Button disabled={isRestarting} onClick={() => void restart()} className="disabled:opacity-60">
        <RotateCcw size={13} aria-hidden />
        <span className="max-sm:sr-only">{isRestarting ? 'Restarting…' : 'Restart'}</span>
      </Button>
    </>
  );
}
