import { createInterface } from "node:readline";
import { printable } from "./output.js";

/** Asks on standard error and reads one line, from a terminal or not. Anything but a yes is a no, and so is no answer. */
export async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${printable(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const { done, value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  // A pipe that stays open would keep the process alive.
  process.stdin.destroy();
  // Only a terminal echoes the end of the line.
  if (done || !process.stdin.isTTY) process.stderr.write("\n");
  return !done && /^y(es)?$/i.test(value.trim());
}
