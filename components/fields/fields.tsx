import type { ReactNode } from 'react';
import type { Edge } from '@/lib/k8s/wire';

const MOST_FIELDS = 3;

/** A long path wraps between its segments. */
export function FieldPath({ path }: { path: string }): ReactNode {
  return path.split(/(?=[.[])/).flatMap((step, index) => [<wbr key={index} />, step]);
}

/** The evidence under an object's name: the field behind each edge. */
export function Fields({ edges }: { edges: Edge[] }): ReactNode {
  return (
    <div className="space-y-1 pl-5 text-2xs text-muted">
      {edges.slice(0, MOST_FIELDS).map(({ field, note, inferred, optional }, index) => (
        <p key={index} className="leading-3.5 wrap-anywhere">
          <span className="block">{note}</span>
          <code className="text-[10px]">
            <FieldPath path={field} />
          </code>
          {[inferred && 'inferred', optional && 'optional'].map((word) => word && ` · ${word}`)}
        </p>
      ))}
      {edges.length > MOST_FIELDS && <p>and more fields</p>}
    </div>
  );
}
