import type { Contender } from "../types.js";
import { expressSqlite } from "./express-sqlite.js";
import { tillbookSqlite } from "./tillbook-sqlite.js";

export const contenders: Contender[] = [tillbookSqlite, expressSqlite];
