const USUAL_BYTES = 4096;
export const MOST_PREVIEW_BYTES = 1 << 20;
export const MCP_PATH = '/mcp';

/** The largest body that a route takes. Only a preview, which is also an MCP tool, is sent manifests. */
export function bodyLimit(path: string): number {
  return path === '/api/v1/preview' || path === MCP_PATH ? MOST_PREVIEW_BYTES : USUAL_BYTES;
}
