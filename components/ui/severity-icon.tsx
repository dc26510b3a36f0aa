import clsx from 'clsx';
import { CircleAlert, Diff, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Severity } from '@/lib/k8s/vocabulary';
import { TONES } from './tone';

const ICONS = { error: TriangleAlert, warning: CircleAlert, info: Info };

export function SeverityIcon({
  severity,
  size = 16,
  className,
}: {
  severity: Severity;
  size?: number;
  className?: string;
}): ReactNode {
  const Icon = ICONS[severity];
  return (
    <Icon
      size={size}
      role="img"
      aria-label={severity}
      className={clsx('shrink-0 text-tone', TONES[severity], className)}
    />
  );
}

export function DriftIcon({ size = 16, className }: { size?: number; className?: string }): ReactNode {
  return <Diff size={size} role="img" aria-label="drift" className={clsx('shrink-0 text-drift', className)} />;
}
