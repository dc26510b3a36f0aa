import { readFileSync } from 'node:fs';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/**
 * Runs the files of one profile in a row, so that a worker starts each shared lab once. Files that share no lab come
 * first, while no shared one would be idling beside them.
 */
export class ByProfile extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const profiles = new Map(files.map((file) => [file, profileOf(file)]));
    return (await super.sort(files)).sort((a, b) => (profiles.get(a) ?? '').localeCompare(profiles.get(b) ?? ''));
  }
}

function profileOf({ moduleId }: TestSpecification): string {
  return /sharedLab\('([\w-]+)'\)/.exec(readFileSync(moduleId, 'utf8'))?.[1] ?? '';
}
