import { spawnSync } from "node:child_process";

/** For `test.skipIf`. The run names what was left out, and fails in CI. */
export const HAS_PHP = spawnSync("php", ["--version"]).status === 0;
