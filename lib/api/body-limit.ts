const USUAL_BYTES = 4096;
export const MOST_PREVIEW_BYTES = 1 << 20;

/** The largest body that a route takes. Only a preview is sent manifests. */
export function bodyLimit(path: string): number {
  return path === '/api/v1/preview' ? MOST_PREVIEW_BYTES : USUAL_BYTES;
}
