import { closeSync, fsyncSync, openSync, writeSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { join } from "node:path";
import { median } from "./statistics.js";

export function describeMachine(scratch: string): string {
  return [
    `${availableParallelism()} cores (${cpus()[0]?.model.trim() ?? "unknown model"})`,
    `${(totalmem() / 2 ** 30).toFixed(1)} GiB`,
    `fsync ${fsyncMs(scratch).toFixed(2)} ms`,
    `${process.platform} ${process.arch}`,
    `Node ${process.versions.node}`,
  ].join(", ");
}

/** The slower the disk, the more a shared commit wins, so a ratio means little without this figure. */
function fsyncMs(folder: string): number {
  const file = openSync(join(folder, "fsync-probe"), "w");
  const page = Buffer.alloc(4096, 1);
  const times = Array.from({ length: 101 }, () => {
    writeSync(file, page);
    const startedAt = performance.now();
    fsyncSync(file);
    return performance.now() - startedAt;
  });
  closeSync(file);
  return median(times);
}
