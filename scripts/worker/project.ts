import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { MiniflareOptions } from "miniflare";

const CONFIG = fileURLToPath(new URL("../../examples/worker/wrangler.jsonc", import.meta.url));
const OFFLINE = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  WRANGLER_HIDE_BANNER: "true",
};

/** The script that `wrangler deploy` would upload for the example, or for another entry point with its configuration. */
export async function bundle(entry?: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "tillbook-worker-"));
  try {
    const wrangler = createRequire(import.meta.url).resolve("wrangler");
    const args = ["deploy", ...(entry ? [entry] : []), "--dry-run", "--config", CONFIG, "--outdir", folder];
    const env = { ...process.env, ...OFFLINE, WRANGLER_LOG_PATH: folder };
    await promisify(execFile)(process.execPath, [wrangler, ...args], { cwd: folder, env });
    return await readFile(join(folder, "index.js"), "utf8");
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Runs a bundle as the example's configuration says, but with these variables alone, and its state in `folder`. */
export async function localOptions(
  script: string,
  bindings: Record<string, string>,
  folder: string,
): Promise<MiniflareOptions> {
  Object.assign(process.env, OFFLINE);
  const { unstable_getMiniflareWorkerOptions } = await import("wrangler");
  const { compatibilityDate, compatibilityFlags, durableObjects } =
    unstable_getMiniflareWorkerOptions(CONFIG).workerOptions;
  return {
    modules: [{ type: "ESModule", path: "index.js", contents: script }],
    compatibilityDate,
    compatibilityFlags,
    durableObjects,
    durableObjectsPersist: folder,
    bindings,
    cf: false,
  };
}
