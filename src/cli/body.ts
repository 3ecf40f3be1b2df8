import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { messageOf } from "../base/errors.js";
import { Failure, USAGE } from "./failure.js";

/** The exact bytes that `--body` names: a file, or standard input for `-`. */
export async function readBody(path: string): Promise<Buffer> {
  try {
    return await (path === "-" ? buffer(process.stdin) : readFile(path));
  } catch (error) {
    throw new Failure(USAGE, `Cannot read --body ${path}: ${messageOf(error)}`);
  }
}
