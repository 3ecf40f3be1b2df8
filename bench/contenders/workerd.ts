import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startServer } from "../harness/server.js";
import { startStripeStub } from "../stripe/api-stub.js";
import type { Contender } from "../types.js";
import { readApi } from "./read-api.js";
import { requiredSettings } from "./tillbook.js";

// This file runs from bench/dist/contenders.
const script = fileURLToPath(new URL("../../../scripts/worker/main.ts", import.meta.url));

/** What `npm run worker` runs: the example Worker and its Durable Object, on local workerd. */
export const tillbookWorkerd: Contender = {
  name: "tillbook-workerd",
  share: 0.1,
  async start(folder) {
    const stripe = await startStripeStub();
    // Killed, Miniflare cannot remove its temporary files.
    const settings = { ...requiredSettings(stripe.url), TILLBOOK_DATABASE: join(folder, "state"), TMPDIR: folder };
    const launch = () =>
      startServer(mkdtempSync(join(folder, "run-")), ["--import", import.meta.resolve("tsx"), script], settings);
    const server = await launch();
    return {
      // The process that was started only launches workerd, so its memory says nothing.
      server: { ...server, peakRssBytes: () => null },
      stop: () => server.kill().then(stripe.note),
      async stored() {
        const again = await launch();
        return readApi(again.url).finally(again.kill);
      },
      close: async () => stripe.close(),
    };
  },
};
