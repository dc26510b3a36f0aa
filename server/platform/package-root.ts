import { fileURLToPath } from 'node:url';

/** This file is two folders deep as source, and one when bundled into dist/. */
export const packageRoot: string = fileURLToPath(
  new URL(import.meta.url.endsWith('.ts') ? '../..' : '..', import.meta.url),
);
