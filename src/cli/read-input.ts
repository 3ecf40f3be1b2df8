import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import * as z from "zod";
import { messageOf } from "../base/errors.js";
import { parseJson } from "../http/body.js";
import { EXIT_USAGE, Failure } from "./exit-errors.js";

/** The exact bytes that a flag names: a file, or standard input for `-`. */
export async function readBody(path: string, flag = "--body"): Promise<Buffer> {
  try {
    return await (path === "-" ? buffer(process.stdin) : readFile(path));
  } catch (error) {
    throw new Failure(EXIT_USAGE, `Cannot read ${flag} ${path}: ${messageOf(error)}`);
  }
}

/** The JSON object that a flag names. The server validates its fields. */
export async function readObject(path: string | undefined, flag: string): Promise<Record<string, unknown> | undefined> {
  if (path === undefined) return undefined;
  const { data } = z.record(z.string(), z.unknown()).safeParse(parseJson(await readBody(path, flag)));
  if (!data) throw new Failure(EXIT_USAGE, `${flag} ${path} must hold one JSON object, in UTF-8.`);
  return data;
}

/** The JSON list that a flag names. The server validates its entries. */
export async function readList(path: string | undefined, flag: string): Promise<unknown[] | undefined> {
  if (path === undefined) return undefined;
  const list = parseJson(await readBody(path, flag));
  if (!Array.isArray(list)) throw new Failure(EXIT_USAGE, `${flag} ${path} must hold one JSON list, in UTF-8.`);
  return list;
}
