import { text } from "node:stream/consumers";
import { command } from "../../contenders/tillbook.js";
import { runNode } from "../cli.js";
import { expectEqual, latency, PROCESS_BOX } from "../measure.js";
import type { Feature } from "./feature.js";

export const BARE_NODE = "bare node";
export const HELP = "tillbook --help";

export const startUp: Feature = {
  name: "start-up",
  async run(bench) {
    const { shop, measure } = bench;
    await shop.stop();
    const starting = (args: string[], prints: string) =>
      latency(
        () => runNode(bench, args, text),
        (output) => expectEqual("the output's start", output.slice(0, prints.length), prints),
        PROCESS_BOX,
      );
    await measure("cli", BARE_NODE, () => starting(["--eval", ""], ""));
    await measure("cli", HELP, () => starting([command, "--help"], "Usage: tillbook"));
    // Local workerd's start is mostly Wrangler's bundling, which says nothing of Cloudflare's.
    if (!shop.installation.location) return;
    const ready = async () => {
      await shop.stop();
      await shop.server();
      return shop.json<{ ok: boolean }>("/readyz");
    };
    await measure("cli", "serve until ready", () =>
      latency(ready, ({ ok }) => expectEqual("readiness", ok, true), PROCESS_BOX),
    );
  },
};
