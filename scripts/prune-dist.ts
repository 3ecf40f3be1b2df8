// tsc never deletes: this removes from dist/ what was built from a source that is gone.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

for (const path of readdirSync("dist", { recursive: true, encoding: "utf8" })) {
  const source = join("src", path.replace(/\.(js|d\.ts)$/, ".ts"));
  const wanted = path === ".tsbuildinfo" || existsSync(source) || existsSync(`${source}x`);
  if (!wanted) rmSync(join("dist", path), { recursive: true, force: true });
}
