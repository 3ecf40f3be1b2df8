import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTillbook } from "../../src/index.js";
import { sqlite } from "../../src/store/sqlite.js";
import type { Backend } from "./backend.js";
import { tillOptions } from "./settings.js";

/** A till in the test's own process, on a temporary SQLite file. */
export const sqliteBackend: Backend = {
  async createDatabase() {
    const folder = await mkdtemp(join(tmpdir(), "tillbook-test-"));
    const file = join(folder, "shop.db");
    return {
      async start(settings, on, clockOffset) {
        let offset = clockOffset;
        const options = tillOptions(settings, () => Date.now() + offset);
        const till = await createTillbook({ ...options, store: sqlite(file), on });
        return {
          fetch: (path, init) => till.fetch(new Request(`http://127.0.0.1${path}`, { duplex: "half", ...init })),
          async setClockOffset(ms) {
            offset = ms;
          },
          runJobs: () => till.runJobs(),
          stop: () => till.close(),
        };
      },
      async sql<Row>(text: string, parameters: readonly unknown[]) {
        const store = sqlite(file);
        try {
          return (await store.write((connection) => connection.query<Row>(text, parameters))).rows;
        } finally {
          await store.close();
        }
      },
      destroy: () => rm(folder, { recursive: true, force: true }),
    };
  },
};
