import type { TestProject } from "vitest/node";
import { GIVEN_POSTGRES_URL } from "./postgres-available.js";
import { startPostgres } from "./postgres-server.js";

/** One server for the whole project: the one that was given, or else a private one. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const server = GIVEN_POSTGRES_URL ? { url: GIVEN_POSTGRES_URL, destroy: async () => {} } : await startPostgres();
  project.provide("postgresUrl", server.url);
  return server.destroy;
}
