import { createTillbook, type Store } from "../../src/index.js";
import type { TestDatabase } from "./backend.js";
import { offsetClocks, tillOptions } from "./settings.js";

/** Starts tills in the test's own process, each on a new store from `openStore`. */
export function localTills(openStore: () => Store): TestDatabase["start"] {
  return async (settings, on, clockOffset) => {
    let offset = clockOffset;
    const options = tillOptions(
      settings,
      offsetClocks(() => offset),
    );
    const till = await createTillbook({ ...options, store: openStore(), on });
    return {
      fetch(path, init) {
        const request = new Request(`http://127.0.0.1${path}`, { duplex: "half", ...init });
        // As on Workers, so that a test names its sender in one way.
        return till.fetch(request, request.headers.get("cf-connecting-ip"));
      },
      async setClockOffset(changed) {
        offset = changed;
      },
      runJobs: () => till.runJobs(),
      stop: () => till.close(),
    };
  };
}
