import type { Json } from './json';

/** As much of an OpenAPI schema as a comparison needs. */
export type Shape = {
  /** A struct's fields that need no shape of their own, separated by spaces. */
  plain?: string;
  fields?: Record<string, ShapeRef>;
  /** The struct also keeps unlisted fields, as with `x-kubernetes-preserve-unknown-fields`. */
  open?: true;
  /** A map's values. */
  values?: ShapeRef;
  items?: ShapeRef;
  /** The fields that identify a list's items. */
  keys?: string[];
  /** A list of values in no order. */
  set?: true;
  /** A struct or map that is owned as a whole. */
  atomic?: true;
  quantity?: true;
  default?: Json;
};

/** A string names an entry of `types`. */
export type ShapeRef = Shape | string;

/** `kinds` is keyed by `apiVersion/Kind`, such as `apps/v1/Deployment`. */
export type Schema = { kinds: Record<string, ShapeRef>; types: Record<string, Shape> };
