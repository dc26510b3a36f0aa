import * as z from 'zod';
import { HttpError } from '@/lib/api/http-error';
import { serverOperation } from '@/server/http/route';

export const playbackOperation = serverOperation({
  name: 'playback',
  summary: "Pauses, plays or restarts the demo's story",
  input: z.object({ action: z.enum(['pause', 'play', 'restart']) }),
  write: { method: 'post', path: 'playback', status: 200 },
  history: 'none',
  // History cannot run backwards.
  restartsWorker: (params) => params.get('action') === 'restart',
  tenantCheck: { queries: () => ['action=pause'], nameless: 'It is refused.' },
  answer({ cluster: { engine, views } }, { action }) {
    const { player, info } = engine.source;
    if (player === undefined) throw new HttpError(404, 'no-playback', `No story is playing on ${info.name}.`);
    if (action === 'pause') player.pause();
    if (action === 'play') player.play();
    views.sendStatus();
    return { done: action };
  },
});
