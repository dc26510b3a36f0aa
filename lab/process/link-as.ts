import { mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Gives a path under `folder` that runs a program by another name. Helm takes its field manager from its own name. */
export function linkAs(name: string, program: string, folder: string): string {
  const link = join(mkdtempSync(join(folder, 'link-')), name);
  symlinkSync(program, link);
  return link;
}
