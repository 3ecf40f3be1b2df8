import { rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
// Named for the checkout, since several may share one node_modules.
const FOLDER = join(ROOT, "node_modules/.cache", `tillbook-cli-${basename(ROOT)}`);

export const SHIPPED_CLI = join(ROOT, "dist/cli/main.js");
export const CLI = join(FOLDER, "main.js");

/** The tests start the command hundreds of times, and a bundle starts in half the time. test/package runs it as shipped. */
export default async function setup(): Promise<void> {
  await rm(FOLDER, { recursive: true, force: true });
  await build({
    entryPoints: [SHIPPED_CLI],
    outdir: FOLDER,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    external: ["better-sqlite3", "pg-native"],
    banner: {
      js: 'import { createRequire as newRequire } from "node:module"; const require = newRequire(import.meta.url);',
    },
  });
  await writeFile(join(FOLDER, "package.json"), '{"type":"module"}');
}
