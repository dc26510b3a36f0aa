import { formatMemory } from '@/lib/k8s/quantity';
import type { Problem } from '@/lib/k8s/source-event';
import type { Opened, StoreError } from './protocol';

export const OVERFLOW: Problem = {
  message:
    'Changes come faster than history can be written, so the timeline will show a gap. The live view is complete.',
};

export function notWritten({ code, message }: StoreError, stem: string | undefined): Problem {
  const file = stem === undefined ? 'memory' : `${stem}.history.db`;
  if (code === 'newer') {
    return {
      message: `History is off: ${file} was written by a newer Driftmap (${message}). It has not been touched.`,
      fix: 'Upgrade Driftmap, or choose another folder with --data-dir.',
    };
  }
  return {
    message: `History cannot be written to ${file}: ${message}. The live view is not affected.`,
    fix: 'Free some space or fix the permissions, and it goes on by itself. Or use --data-dir or --no-history.',
  };
}

export function notWrittenToServer({ code, message }: StoreError): Problem {
  if (code === 'newer') {
    return {
      message: `History is off: it was written to PostgreSQL by a newer Driftmap (${message}). It has not been touched.`,
      fix: 'Upgrade Driftmap.',
    };
  }
  return {
    message: `History cannot be written to PostgreSQL: ${message}. The live view is not affected.`,
    fix: 'It goes on by itself once the database answers. The time between becomes a gap.',
  };
}

export function setAside({ cause, movedTo }: NonNullable<Opened['damage']>): Problem {
  return { message: `The history was damaged (${cause}), so a new one has begun. The old file is now ${movedTo}.` };
}

export function overLimit(maxBytes: number): Problem {
  return {
    message: `The present state alone takes more than ${formatMemory(maxBytes)}, so history holds only the last minute.`,
    fix: 'Raise --history-max-size.',
  };
}

export const NOT_KEPT: Problem = {
  message: 'There is no history of this cluster for this user.',
  fix: 'A dashboard with the same data folder or --history-url keeps it.',
};
