import type { Migration } from "../migration.js";

export const identity: Migration["statements"] = () => [];
