import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Plugin } from "esbuild";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Replaces text that occurs exactly once in a file, named from the repository's root. */
export type Edit = readonly [file: string, from: string, to: string];

/**
 * Bundles the simulator with the product into a temporary file, with the edits made to that copy alone.
 * Inside a bundle the lazy import of Stripe's SDK takes no real time, which would differ from run to run.
 */
export async function withBundle<T>(edits: readonly Edit[], use: (file: string) => Promise<T>): Promise<T> {
  const edited = await applyEdits(edits);
  const folder = await mkdtemp(join(tmpdir(), "tillbook-simulator-"));
  const outfile = join(folder, "simulator.cjs");
  const plugin: Plugin = {
    name: "simulator",
    setup(bundler) {
      bundler.onResolve({ filter: /^better-sqlite3$/ }, ({ path }) => ({
        path: createRequire(import.meta.url).resolve(path),
        external: true,
      }));
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const contents = edited.get(path);
        return contents === undefined ? undefined : { contents, loader: "ts" };
      });
    },
  };
  try {
    await build({
      absWorkingDir: ROOT,
      entryPoints: ["simulator/run/child.ts"],
      outfile,
      bundle: true,
      platform: "node",
      plugins: [plugin],
      logLevel: "silent",
    });
    return await use(outfile);
  } finally {
    await rm(folder, { recursive: true });
  }
}

export async function applyEdits(edits: readonly Edit[]): Promise<Map<string, string>> {
  const edited = new Map<string, string>();
  for (const [file, from, to] of edits) {
    const path = join(ROOT, file);
    const parts = (edited.get(path) ?? (await readFile(path, "utf8"))).split(from);
    if (parts.length !== 2)
      throw new Error(`${file} should have this once, and has it ${parts.length - 1} times: ${from}`);
    edited.set(path, parts.join(to));
  }
  return edited;
}
