/** A query that history cannot answer, although the store is working. */
export class HistoryError extends Error {
  constructor(
    readonly code: 'outside-history' | 'namespace-needed',
    message: string,
  ) {
    super(message);
  }
}
