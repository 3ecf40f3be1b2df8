import { createTillbook, type Store } from "../../src/index.js";
import { nodeFetch } from "../../src/runtime/node/fetch.js";
import type { TestDatabase } from "./backend.js";
import { offsetClocks, onlyLoopback, tillOptions } from "./settings.js";

/** Starts tills in the test's own process, each on a new store from `openStore`. */
export function localTills(openStore: () => Store): TestDatabase["start"] {
  return async (settings, on, clockOffset) => {
    let offset = clockOffset;
    const options = tillOptions(
      settings,
      offsetClocks(() => offset),
    );
    // The commands' own `fetch`, which costs far less than the global one.
    const host = { ...options.host, fetch: onlyLoopback(nodeFetch(undefined)) };
    const till = await createTillbook({ ...options, host, store: openStore(), on });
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
