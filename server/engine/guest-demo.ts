import type { DemoOffer } from '@/lib/api/clusters';
import type { Moments } from '@/lib/learn/story/moments';
import { DEMO_KUBECTL_FLAGS, demoMoments, openDemo } from '@/server/sources/recording/demo';
import { Engine } from './engine';

/** Offers the demo as an extra cluster, for walkthrough steps that have no example in the viewer's own cluster. */
export class GuestDemo {
  readonly name: string;
  private moments?: Promise<Moments>;

  /** Takes a name that is not in `taken`, unless `own` names a cluster that is the demo already. */
  constructor(taken: readonly string[], own?: string) {
    let name = 'demo';
    for (let suffix = 2; taken.includes(name); suffix++) name = `demo-${suffix}`;
    this.name = own ?? name;
  }

  async offer(): Promise<DemoOffer> {
    return { name: this.name, moments: await (this.moments ??= demoMoments()) };
  }
}

/** The replay starts at its end, so that a walkthrough's step shows the same whenever it is taken. */
export async function guestDemoEngine(name: string): Promise<Engine> {
  const drift = { kubectlFlags: DEMO_KUBECTL_FLAGS };
  return new Engine(await openDemo({ past: Infinity }, name), { drift });
}
