'use client';
import { ChevronRight, CornerDownRight, GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { Inferred } from '@/components/ui/inferred';
import { ObjectLink } from '@/components/ui/object-link';
import { Section } from '@/components/ui/panel';
import { StateLabel } from '@/components/ui/state-label';
import type { ChainOfControl, PartWriter } from '@/lib/analysis/controllers/chain';
import type { Node } from '@/lib/k8s/wire';
import { LivenessLabel } from './liveness-label';

const PARTS = [
  ['spec', 'Spec'],
  ['status', 'Status'],
  ['finalizers', 'Finalizers'],
] as const;

/** The chain of control, as a section of the inspector. */
export function ChainSection({ chain }: { chain: ChainOfControl }): ReactNode {
  const location = useLocation();
  return (
    <Section title="Chain of control" className="text-xs leading-5">
      <p className="wrap-anywhere">{chain.advice}</p>
      <ol className="mt-2">
        <li className="flex">
          <Source chain={chain} />
        </li>
        {stepsOf(chain).map((node, depth) => (
          <li
            key={node.id}
            className="flex items-center gap-1.5"
            style={{ paddingLeft: `${Math.min(depth, 5) * 0.75}rem` }}
          >
            <CornerDownRight size={13} aria-hidden className="ml-1 shrink-0 text-muted" />
            <Step node={node} chain={chain} />
          </li>
        ))}
      </ol>
      <dl className="mt-2 grid grid-cols-[minmax(0,2fr)_minmax(0,3fr)] gap-x-3 gap-y-1">
        {PARTS.filter(([part]) => chain.writers[part].length > 0).map(([part, label]) => (
          <div key={part} className="contents">
            <dt className="text-muted">{label} written by</dt>
            <Writers writers={chain.writers[part]} />
          </div>
        ))}
        {chain.operators && (
          <div className="contents">
            <dt className="text-muted">Its kind is operated by</dt>
            <dd>
              {chain.operators.length === 0 && 'No controller that can be seen'}
              {chain.operators.map(({ key, name, workload, liveness }) => (
                <span key={key} className="flex flex-wrap items-center gap-x-1.5">
                  <AppLink
                    href={location.to('/controllers', { controller: key })}
                    className="text-accent hover:underline"
                  >
                    {name}
                  </AppLink>
                  <LivenessLabel liveness={liveness} />
                  <Inferred />
                  {workload && <ObjectLink node={workload} className="max-w-full" />}
                </span>
              ))}
            </dd>
          </div>
        )}
      </dl>
    </Section>
  );
}

/** The chain of control above the map. Its height is fixed, so that selecting a card does not move the map. */
export function ChainStrip(): ReactNode {
  const chain = useScreen((screen) => screen.inspector?.chain ?? screen.chain);
  return (
    <section
      aria-label="Chain of control on the map"
      className="flex h-18 shrink-0 flex-col justify-center border-b bg-surface px-5 text-xs leading-5"
    >
      {chain === undefined ? (
        <p className="text-muted">Choose a card to see where its desired state comes from, and where to change it.</p>
      ) : (
        <>
          <ol className="flex items-center gap-1.5">
            <li className="flex min-w-0">
              <Source chain={chain} />
            </li>
            {stepsOf(chain).map((node) => (
              <li key={node.id} className="flex min-w-0 items-center gap-1.5">
                <ChevronRight size={13} aria-hidden className="shrink-0 text-muted" />
                <Step node={node} chain={chain} />
              </li>
            ))}
          </ol>
          <p title={chain.advice} className="truncate">
            {chain.advice}
          </p>
          <dl className="flex gap-x-1.5 overflow-hidden whitespace-nowrap *:shrink-0 [&_dd]:mr-3 [&_dd]:flex-nowrap max-sm:hidden">
            {PARTS.filter(([part]) => chain.writers[part].length > 0).map(([part, label]) => (
              <div key={part} className="flex gap-1.5">
                <dt className="text-muted">{label}</dt>
                <Writers writers={chain.writers[part]} />
              </div>
            ))}
          </dl>
        </>
      )}
    </section>
  );
}

function stepsOf({ via, links }: ChainOfControl): Node[] {
  return via && !links.some(({ id }) => id === via.id) ? [via, ...links] : links;
}

function Source({ chain: { sourceTitle } }: { chain: ChainOfControl }): ReactNode {
  return (
    <span title={sourceTitle} className="inline-flex min-w-0 items-center gap-1.5 font-medium">
      <GitBranch size={14} role="img" aria-label="Source of desired state" className="shrink-0 text-muted" />
      <span className="truncate">{sourceTitle}</span>
    </span>
  );
}

function Step({ node, chain }: { node: Node; chain: ChainOfControl }): ReactNode {
  return (
    <>
      <ObjectLink node={node} within={chain.links.at(-1)?.namespace} />
      {node.presence !== 'present' && <StateLabel state={node.state} presence={node.presence} />}
    </>
  );
}

function Writers({ writers }: { writers: PartWriter[] }): ReactNode {
  const location = useLocation();
  return (
    <dd className="flex flex-wrap gap-x-3">
      {writers.map(({ name, controller, manager, inferred, isDown }) => (
        <span
          key={controller ?? name}
          title={manager && `As manager ${manager}`}
          className="inline-flex min-w-0 items-center gap-1.5"
        >
          {controller === undefined ? (
            <span className="truncate">{name}</span>
          ) : (
            <AppLink
              href={location.to('/controllers', { controller })}
              className="truncate text-accent hover:underline"
            >
              {name}
            </AppLink>
          )}
          {isDown && <span className="font-medium text-degraded">down</span>}
          {inferred && <Inferred />}
        </span>
      ))}
    </dd>
  );
}
