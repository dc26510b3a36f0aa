/** Next bundles modules apart from the server that hosts it, so the API route finds the backend on `globalThis`. */
export const BACKEND = Symbol.for('driftmap.backend');
export type BackendHost = { [BACKEND]?: { handle(request: Request): Promise<Response> } };
