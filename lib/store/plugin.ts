// The seams by which an analysis plugs into the graph.
import type { KindKey, KubeObject, ObjectId } from '@/lib/k8s/identity';
import type { SourceEvent } from '@/lib/k8s/source-event';
import type { Summary } from '@/lib/kinds/definition';
import type { Input } from '@/lib/query/inputs';

/** `before` and `after` are the same object when only the body changed. */
export type GraphChange =
  | { type: 'object'; id: ObjectId; before?: Summary; after?: Summary }
  /** What an input, such as the Events or an indexer's own, holds about these objects has changed. */
  | { type: 'input'; input: Input; ids: readonly ObjectId[] }
  | { type: 'coverage'; kind: KindKey }
  | { type: 'schema'; kinds: readonly KindKey[] }
  | { type: 'source' };

/** An object came, changed or went, and the graph holds the result. */
export type Write = {
  id: ObjectId;
  before?: Summary;
  after?: Summary;
  object?: KubeObject;
  /** The old body, which is unpacked only if it is needed. */
  previous: () => KubeObject | undefined;
  at: number;
  /** It was seen as it happened. What a list brings is nobody's doing at that moment. */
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

/** Sees every write in order, and keeps an index of its own. It tells queries of changes with `graph.invalidate`. */
export type Indexer = object & {
  follow?(write: Write): void;
  /** Called in place of `follow` as an overlay comes and goes. */
  followOverlay?(write: Write): void;
  /** Called in place of `follow`, to copy what the lender's indexer of this class knows and so spare the parsing. */
  borrow?(write: BorrowedWrite, lender: never): void;
  /** Called with each source event that is no write to an object. */
  apply?(event: SourceEvent): void;
};
