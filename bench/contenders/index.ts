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
