import type { Migration } from "../migration.js";
import { clocks } from "./clocks.js";
import { rights } from "./rights.js";
import { shipping } from "./shipping.js";

export const safeguards: Migration = {
  name: "safeguards",
  // Older code would ship an order that is in review.
  oldestCode: 5,
  statements: (dialect) => [...shipping(dialect), ...rights(dialect), ...clocks(dialect)],
};
