// Module hooks with which Node itself loads the TypeScript of the tests. Vitest's own runner turns each use of an import
// into a getter call, and tsx names each closure as it is made. Either slows the analyses down by a third or more.
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { transform } from 'esbuild';

const ROOT = new URL('..', import.meta.url);

/** @type {import('node:module').ResolveHook} */
export function resolve(specifier, context, next) {
  const { parentURL = '' } = context;
  if (parentURL.includes('/node_modules/')) return next(specifier, context);
  // Bundlers let a package's file go without its extension, as in `next/navigation`.
  if (/^(next|ajv)\/.*(?<!\.js)$/.test(specifier)) return next(`${specifier}.js`, context);
  if (!/^(@\/|\.)/.test(specifier)) return next(specifier, context);
  const { href } = specifier.startsWith('@/') ? new URL(specifier.slice(2), ROOT) : new URL(specifier, parentURL);
  const stem = href.replace(/\/$/, '');
  const url = [`${stem}.ts`, `${stem}.tsx`, `${stem}/index.ts`].find((each) => existsSync(new URL(each)));
  return url === undefined ? next(href, context) : { url, shortCircuit: true };
}

/** @type {import('node:module').LoadHook} */
export async function load(url, context, next) {
  if (!/^file:[^?]*\.tsx?(\?|$)/.test(url)) return next(url, context);
  const sourcefile = fileURLToPath(url);
  const { code } = await transform(readFileSync(sourcefile, 'utf8'), {
    sourcefile,
    loader: sourcefile.endsWith('x') ? 'tsx' : 'ts',
    jsx: 'automatic',
    target: 'node20.19',
    sourcemap: 'inline',
    sourcesContent: false,
  });
  return { format: 'module', source: code, shortCircuit: true };
}
