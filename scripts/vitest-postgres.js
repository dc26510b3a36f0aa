import './register-ts-hooks.js';

/**
 * Starts one server for the `postgres` project, in which the tests of history run on PostgreSQL.
 * @param {import('vitest/node').TestProject} project
 */
export default async function startServer(project) {
  const { startPostgres } = await import('@/lab/postgres/postgres');
  const postgres = await startPostgres();
  project.provide('historyUrl', postgres.url);
  return () => postgres.stop();
}
