'use client';
import clsx from 'clsx';
import { ArrowRight, CircleCheck, CircleHelp, CircleSlash, Contrast, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePolled } from '@/components/live/use-polled';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { TONES } from '@/components/ui/tone';
import type { Decision } from '@/lib/analysis/posture/network/policy-evaluator';
import type { Path, Question, Reach } from '@/lib/analysis/posture/network/reach';
import { isObjectId, nameWithKind } from '@/lib/k8s/identity';

const REFRESH_MS = 3000;

const VERDICTS: Record<Reach['verdict'], { icon: LucideIcon; tone: string }> = {
  allowed: { icon: CircleCheck, tone: TONES.converged },
  denied: { icon: CircleSlash, tone: TONES.degraded },
  partial: { icon: Contrast, tone: TONES.progressing },
  unknown: { icon: CircleHelp, tone: TONES.unknown },
};

export function ReachAnswer({ question }: { question: Question }): ReactNode {
  const { data, error } = usePolled<Reach>('reach', question, REFRESH_MS);
  if (error) return <p className="border-t px-4 py-3 text-degraded wrap-anywhere">{error.message}</p>;
  if (data === undefined) return <p className="border-t px-4 py-3 text-muted">Reading the policies…</p>;
  const { icon: Icon, tone } = VERDICTS[data.verdict];
  return (
    <div data-verdict={data.verdict} className="divide-y border-t">
      <p className={clsx('flex items-center gap-2 bg-tint px-4 py-2.5 font-medium wrap-anywhere', tone)}>
        <Icon size={16} aria-hidden className="shrink-0 text-tone" />
        {data.message}
      </p>
      {data.paths.map((path) => (
        <PathRow key={[path.from[0], path.to[0], path.port].join()} path={path} />
      ))}
      <p className="px-4 py-2 text-xs text-muted">{data.caveats.join(' ')}</p>
    </div>
  );
}

function PathRow({ path: { from, to, port, egress, ingress } }: { path: Path }): ReactNode {
  return (
    <div className="space-y-2 px-4 py-2.5">
      <p className="flex flex-wrap items-center gap-x-2 text-xs text-muted">
        <Ends ends={from} />
        <ArrowRight size={13} aria-label="to" />
        <Ends ends={to} />
        <span>on {port}</span>
      </p>
      <dl className="grid grid-cols-[auto_auto_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1.5">
        <DecisionRow label="Egress" decision={egress} />
        <DecisionRow label="Ingress" decision={ingress} />
      </dl>
    </div>
  );
}

function Ends({ ends: [first = '', ...rest] }: { ends: string[] }): ReactNode {
  return (
    <span>
      {isObjectId(first) ? <Inspect id={first} /> : <span className="font-medium text-ink">{first}</span>}
      {rest.length > 0 && ` and ${rest.length.toLocaleString('en-US')} more`}
    </span>
  );
}

function DecisionRow({
  label,
  decision: { verdict, reason, policies },
}: {
  label: string;
  decision: Decision;
}): ReactNode {
  return (
    <>
      <dt className="text-xs text-muted">{label}</dt>
      <dd className={clsx('w-14 text-xs font-medium text-tone', VERDICTS[verdict].tone)}>{verdict}</dd>
      <dd className="wrap-anywhere">
        {reason}
        {policies.map(({ id, field }) => (
          <span key={id + field} className="block text-xs text-muted">
            <Inspect id={id} /> <code className="ml-1 text-2xs">{field}</code>
          </span>
        ))}
      </dd>
    </>
  );
}

function Inspect({ id }: { id: string }): ReactNode {
  return (
    <AppLink href={useLocation().with({ selected: id })} className="font-medium text-accent hover:underline">
      {nameWithKind(id)}
    </AppLink>
  );
}
