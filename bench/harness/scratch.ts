import { mkdtempSync, rmSync, statfsSync } from "node:fs";
import { join, resolve } from "node:path";

/** Linux's `statfs` codes for tmpfs and ramfs. */
const IN_MEMORY = [0x01021994, 0x858458f6];

export function isInMemory(folder: string): boolean {
  return IN_MEMORY.includes(statfsSync(folder).type);
}

/** A folder on real disk that is removed when this process exits. */
export function createScratch(parent: string): string {
  if (isInMemory(parent)) {
    throw new Error(`${parent} is in memory, where a durable commit costs nothing. Name a folder on disk with --dir.`);
  }
  const folder = mkdtempSync(join(resolve(parent), "tillbook-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
