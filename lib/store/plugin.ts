// The interfaces through which an analysis plugs into the graph.
import type { KindKey, KubeObject, ObjectId } from '@/lib/k8s/identity';
import type { SourceEvent } from '@/lib/k8s/source-event';
import type { Summary } from '@/lib/kinds/definition';
import type { Input } from '@/lib/query/inputs';

/** `before` and `after` are the same object when only the body changed. */
export type GraphChange =
  | { type: 'object'; id: ObjectId; before?: Summary; after?: Summary }
  /** Data about these objects has changed in another input, such as their Events or an indexer's data. */
  | { type: 'input'; input: Input; ids: readonly ObjectId[] }
  | { type: 'coverage'; kind: KindKey }
  | { type: 'schema'; kinds: readonly KindKey[] }
  | { type: 'source' };

/** An object was created, updated or deleted. The graph already holds the result. */
export type Write = {
  id: ObjectId;
  before?: Summary;
  after?: Summary;
  object?: KubeObject;
  /** The old body, which is unpacked only if it is needed. */
  previous: () => KubeObject | undefined;
  at: number;
  /** True for a watch event. False for an object from a list, which may have been written at any earlier time. */
  isWatched: boolean;
};

/** An object that a past graph borrows from the present one. Its body is parsed only if an indexer reads `object`. */
export class BorrowedWrite implements Write {
  readonly id: ObjectId;
  readonly isWatched = false;
  private parsed?: KubeObject;

  constructor(
    readonly after: Summary,
    readonly at: number,
    private readonly parse: () => KubeObject,
  ) {
    this.id = after.id;
  }

  get object(): KubeObject {
    return (this.parsed ??= this.parse());
  }

  previous(): undefined {
    return undefined;
  }
}

/** Receives every write in order and maintains its own index. It invalidates queries with `graph.invalidate`. */
export type Indexer = object & {
  follow?(write: Write): void;
  /** Called instead of `follow` when an overlay is applied or reverted. */
  followOverlay?(write: Write): void;
  /**
   * Called instead of `follow` for a borrowed object, to copy the other graph's index entry without parsing the body.
   */
  borrow?(write: BorrowedWrite, lender: never): void;
  /** Called with each source event other than an object write. */
  apply?(event: SourceEvent): void;
};
