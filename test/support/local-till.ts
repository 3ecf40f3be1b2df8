import { createTillbook, type Store } from "../../src/index.js";
import type { TestDatabase } from "./backend.js";
import { tillOptions } from "./settings.js";

/** Starts tills in the test's own process, each on a new store from `openStore`. */
export function localTills(openStore: () => Store): TestDatabase["start"] {
  return async (settings, on, clockOffset) => {
    let offset = clockOffset;
    const options = tillOptions(settings, () => Date.now() + offset);
    const till = await createTillbook({ ...options, store: openStore(), on });
    return {
      fetch: (path, init) => till.fetch(new Request(`http://127.0.0.1${path}`, { duplex: "half", ...init })),
      async setClockOffset(ms) {
        offset = ms;
      },
      runJobs: () => till.runJobs(),
      stop: () => till.close(),
    };
  };
}
