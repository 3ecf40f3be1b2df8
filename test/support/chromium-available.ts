import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const FOLDERS = (process.env.PATH ?? "").split(delimiter).filter(Boolean);

/** TILLBOOK_TEST_CHROMIUM, or the first one on the PATH. */
export const CHROMIUM =
  process.env.TILLBOOK_TEST_CHROMIUM ||
  ["chromium", "chromium-browser"].flatMap((name) => FOLDERS.map((folder) => join(folder, name))).find(existsSync);

/** For `describe.skipIf`. The run names what was left out, and fails in CI. */
export const HAS_CHROMIUM = CHROMIUM !== undefined;
