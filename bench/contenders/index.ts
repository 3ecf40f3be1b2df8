import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Contender } from "../types.js";
import { ceiling, express, syncEngine } from "./peers.js";
import { postgres } from "./postgres.js";
import { sqlite } from "./sqlite.js";
import { tillbook } from "./tillbook.js";
import { tillbookWorkerd } from "./workerd.js";

export const contenders: Contender[] = [
  ...[sqlite, postgres].flatMap((engine) => [tillbook(engine), express(engine)]),
  syncEngine,
  ceiling,
  tillbookWorkerd,
];

/** Puts another clone's build beside each of this one's on Node, so that their rounds are interleaved. */
export function withBaseline(chosen: Contender[], folder: string | undefined): Contender[] {
  if (folder === undefined) return chosen;
  const main = resolve(folder, "dist/cli/main.js");
  if (!existsSync(main)) throw new Error(`--baseline needs a built clone, and there is no ${main}`);
  return chosen.flatMap((contender) => {
    const engine = [sqlite, postgres].find(({ name }) => contender.name === `tillbook-${name}`);
    if (!engine) return [contender];
    return [contender, { ...tillbook(engine, main), name: `baseline-${engine.name}`, peer: true }];
  });
}
