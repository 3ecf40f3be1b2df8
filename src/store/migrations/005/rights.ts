import type { Migration } from "../migration.js";

export const rights: Migration["statements"] = () => [];
