import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Server, startServer } from "../harness/server.js";
import { startStripeStub } from "../stripe/api-stub.js";
import type { Contender } from "../types.js";
import { readApi } from "./read-api.js";
import { requiredSettings } from "./tillbook.js";

// This file runs from bench/dist/contenders.
const script = fileURLToPath(new URL("../../../scripts/worker/main.ts", import.meta.url));

/** Its state is in `folder`, under `state`. */
export async function startWorker(folder: string, settings: Record<string, string>): Promise<Server> {
  const args = ["--import", import.meta.resolve("tsx"), script];
  // Killed, Miniflare cannot remove its temporary files.
  const places = { TILLBOOK_DATABASE: join(folder, "state"), TMPDIR: folder };
  const server = await startServer(mkdtempSync(join(folder, "run-")), args, { ...settings, ...places });
  // The process that was started only launches workerd, so its memory says nothing.
  return { ...server, peakRssBytes: () => null };
}

/** What `npm run worker` runs: the example Worker and its Durable Object, on local workerd. */
export const tillbookWorkerd: Contender = {
  name: "tillbook-workerd",
  share: 0.1,
  async start(folder) {
    const stripe = await startStripeStub();
    const launch = () => startWorker(folder, requiredSettings(stripe.url));
    const server = await launch();
    return {
      server,
      stop: () => server.kill().then(stripe.note),
      async stored() {
        const again = await launch();
        return readApi(again.url).finally(again.kill);
      },
      close: async () => stripe.close(),
    };
  },
};
