import { AsyncLocalStorage } from "node:async_hooks";
import { afterEach } from "vitest";

// Rendering a page of the console enables an AsyncLocalStorage inside Hono, which before Node 24 slows every promise in
// the process from then on. A worker runs hundreds of files, so what a test has enabled is disabled after it.

const { prototype } = AsyncLocalStorage;
const ENABLED = Symbol.for("tillbook.enabledStorages");
const shared = prototype as { [ENABLED]?: Set<AsyncLocalStorage<unknown>> };

// This file is run again for each test file.
if (!shared[ENABLED]) {
  const enabled = new Set<AsyncLocalStorage<unknown>>();
  shared[ENABLED] = enabled;
  prototype.run = new Proxy(prototype.run, {
    apply(run, storage, args) {
      enabled.add(storage);
      return Reflect.apply(run, storage, args);
    },
  });
}

afterEach(({ task }) => {
  if (task.concurrent) return;
  for (const storage of shared[ENABLED] ?? []) storage.disable();
  shared[ENABLED]?.clear();
});
