import { tmpdir } from "node:os";
import pg from "pg";
import { tsImport } from "tsx/esm/api";
import { isInMemory } from "../harness/scratch.js";
import type { Engine } from "./database.js";

interface Servers {
  findPostgresBinaries(): string | undefined;
  startPostgres(options: { durable: true }): Promise<{ url: string; destroy(): Promise<void> }>;
}

// The tests' own, which is not compiled with the benchmark. This file runs from bench/dist/contenders.
const servers: Servers = await tsImport("../../../test/support/postgres-server.ts", import.meta.url);

function missing(): string | undefined {
  if (!servers.findPostgresBinaries()) return "PostgreSQL's initdb and postgres were not found.";
  return isInMemory(tmpdir()) ? `${tmpdir()} is in memory. Set TMPDIR to a folder on disk.` : undefined;
}

/** A whole new server each time, so that nobody inherits a rival's checkpoint or vacuum. */
export const postgres: Engine = {
  name: "postgres",
  missing: missing(),
  async create() {
    const server = await servers.startPostgres({ durable: true });
    const pool = new pg.Pool({ connectionString: server.url, options: "-c search_path=public,tillbook" });
    pool.on("error", () => {});
    return {
      location: server.url,
      rows: async <Row>(query: string) => (await pool.query(query)).rows as Row[],
      close: () => pool.end().finally(server.destroy),
    };
  },
};
