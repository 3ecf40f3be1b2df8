import { mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Engine } from "../contenders/database.js";
import { postgres } from "../contenders/postgres.js";
import { sqlite } from "../contenders/sqlite.js";
import { command } from "../contenders/tillbook.js";
import { startWorker } from "../contenders/workerd.js";
import { type Server, startServer } from "../harness/server.js";
import { loadPostgres, loadSqlite, withPostgres, withSqlite } from "./fixture/loaders.js";
import type { Multiplier, Sql } from "./fixture/multiply.js";

export interface BenchStore {
  name: string;
  /** Why it cannot run on this machine, if it cannot. */
  missing?: string;
  create(folder: string): Promise<Installation>;
}

/** One database. `load` and `inspect` need a server to have run on it, and to have stopped. */
export interface Installation {
  /** For the library and local commands. A Durable Object has none. */
  location?: string;
  serve(settings: Record<string, string>): Promise<Server>;
  load(multiplier: Multiplier): Promise<void>;
  inspect<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

function onNode(engine: Engine, load: typeof loadSqlite, connect: typeof withSqlite): BenchStore {
  return {
    name: engine.name,
    missing: engine.missing,
    async create(folder) {
      const { location, close } = await engine.create(folder);
      return {
        location,
        serve: (settings) =>
          startServer(mkdtempSync(join(folder, "run-")), [command, "serve"], {
            ...settings,
            TILLBOOK_DATABASE: location,
          }),
        load: (multiplier) => load(location, multiplier),
        inspect: (work) => connect(location, work),
        close,
      };
    },
  };
}

/** Local workerd keeps a Durable Object in a plain SQLite file. */
const workerd: BenchStore = {
  name: "workerd",
  async create(folder) {
    const file = () => {
      const state = join(folder, "state");
      const found = readdirSync(state, { recursive: true, encoding: "utf8" }).find((name) =>
        /[0-9a-f]{64}\.sqlite$/.test(name),
      );
      if (!found) throw new Error(`workerd left no database in ${state}`);
      return join(state, found);
    };
    return {
      serve: (settings) => startWorker(folder, settings),
      load: (multiplier) => loadSqlite(file(), multiplier),
      inspect: (work) => withSqlite(file(), work),
      close: async () => {},
    };
  },
};

export const stores: BenchStore[] = [
  onNode(sqlite, loadSqlite, withSqlite),
  onNode(postgres, loadPostgres, withPostgres),
  workerd,
];

/** Those that can run here. It says which cannot. */
export function available(chosen: BenchStore[]): BenchStore[] {
  for (const { name, missing } of chosen) if (missing) console.error(`LEFT OUT: ${name}. ${missing}`);
  return chosen.filter(({ missing }) => !missing);
}
