'use client';
import { useClusters } from '@/components/live/use-clusters';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import type { Outline } from '@/lib/learn/learn-view';

/** The links between steps, and between a person's own cluster and the demo. */
export type Trip = {
  /** The cluster that the person is learning about. */
  home: string;
  /** The user has switched from `home` to the demo. */
  isAway: boolean;
  toStep(outline: Outline, key: string | undefined): string;
  toStepOnDemo(outline: Outline, key: string): string | undefined;
  toShelf(from?: Outline): string;
};

export function useTrip(): Trip {
  const location = useLocation();
  const { data: list } = useClusters();
  const cluster = location.get('cluster') ?? list?.default ?? '';
  const namespace = location.get('namespace');
  const demo = list?.demo;
  const isOnDemo = cluster === demo?.name;
  const home = isOnDemo ? (location.get('home') ?? list?.default ?? '') : cluster;
  const momentOf = ({ steps }: Outline, key: string | undefined): string | undefined => {
    const moment = steps.find((step) => step.key === key)?.moment;
    return moment && demo?.moments[moment];
  };
  // On the demo, a step sets `at=` to its own moment. Elsewhere the user's choice of time is kept.
  const timeFor = (outline: Outline | undefined, key?: string): { at?: string } =>
    isOnDemo && outline?.steps.some(({ moment }) => moment) ? { at: momentOf(outline, key) } : {};
  const toStep: Trip['toStep'] = (outline, step) =>
    location.to('/learn', { namespace, tour: outline.id, step, ...timeFor(outline, step) });
  return {
    home,
    isAway: home !== cluster,
    toStep,
    toStepOnDemo: (outline, step) => {
      const at = momentOf(outline, step);
      if (isOnDemo)
        return at === location.get('at') ? undefined : location.to('/learn', { tour: outline.id, step, at });
      return (
        demo && hrefOf('/learn', { cluster: demo.name, at, home: location.get('cluster'), tour: outline.id, step })
      );
    },
    toShelf: (from) => location.to('/learn', { namespace, ...timeFor(from) }),
  };
}
