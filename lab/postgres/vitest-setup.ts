import type { TestProject } from 'vitest/node';
import { startPostgres } from './postgres';

/** One server for the `postgres` project, in which the tests of history run on PostgreSQL. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const postgres = await startPostgres();
  project.provide('historyUrl', postgres.url);
  return () => postgres.stop();
}
