import { appendFileSync, closeSync, fdatasyncSync, fstatSync, openSync } from "node:fs";
import { resolve } from "node:path";
import { getLogger } from "@logtape/logtape";
import { messageOf, SettingsError } from "../../base/errors.js";
import type { JournalLine } from "../../inbox/journal.js";

const log = getLogger(["tillbook", "journal"]);

/** For the `journal` option: appends each line to a JSON Lines file, which is synced before the answer is sent. */
export function journalFile(path: string): (line: JournalLine) => void {
  const absolute = resolve(path);
  try {
    closeSync(openSync(absolute, "a"));
  } catch (error) {
    throw new SettingsError("journal", `cannot be written at ${path}: ${messageOf(error)}`);
  }
  let file: number | undefined;
  return (line) => {
    if (file === undefined) {
      // Opened anew for each commit's lines, so a rotated file is never held on to.
      const opened = openSync(absolute, "a");
      file = opened;
      // Those lines share one sync. It is queued before their answers are, and so runs first.
      queueMicrotask(() => {
        file = undefined;
        syncAndClose(opened);
      });
    }
    appendFileSync(file, `${JSON.stringify(line)}\n`);
  };
}

function syncAndClose(file: number): void {
  try {
    try {
      // A pipe or a terminal cannot be synced.
      if (fstatSync(file).isFile()) fdatasyncSync(file);
    } finally {
      closeSync(file);
    }
  } catch (error) {
    log.error("Cannot sync the journal file: {error}", { error: messageOf(error) });
  }
}
