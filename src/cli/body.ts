import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { messageOf } from "../base/errors.js";
import { parseJson } from "../http/body.js";
import { type Receipt, receiptSchema } from "../providers/abilities.js";
import { Failure, USAGE } from "./failure.js";

/** The exact bytes that a flag names: a file, or standard input for `-`. */
export async function readBody(path: string, flag = "--body"): Promise<Buffer> {
  try {
    return await (path === "-" ? buffer(process.stdin) : readFile(path));
  } catch (error) {
    throw new Failure(USAGE, `Cannot read ${flag} ${path}: ${messageOf(error)}`);
  }
}

export async function readReceipt(path: string | undefined): Promise<Receipt | undefined> {
  if (path === undefined) return undefined;
  const { data } = receiptSchema.safeParse(parseJson(await readBody(path, "--receipt")));
  if (!data) throw new Failure(USAGE, `--receipt ${path} must hold one JSON object, in UTF-8.`);
  return data;
}
