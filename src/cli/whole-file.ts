import { closeSync, fsyncSync, linkSync, lstatSync, mkdtempSync, openSync, renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf } from "../base/errors.js";
import { asFailure, Failure, NO, USAGE } from "./failure.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const PRIVATE = 0o600;

/** Has `fill` write a private draft beside `file`, which appears whole or not at all, and never replaces another. */
export async function createWhole<T>(file: string, fill: (draft: string) => Promise<T>): Promise<T> {
  const folder = draftFolder(file);
  const discard = (): void => rmSync(folder, { recursive: true, force: true });
  const onSignal = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    const draft = join(folder, "draft");
    closeSync(openSync(draft, "wx", PRIVATE));
    const result = await fill(draft);
    sync(draft, "r+");
    publish(draft, file);
    // Windows cannot open a folder.
    if (process.platform !== "win32") sync(dirname(folder), "r");
    return result;
  } catch (error) {
    throw asFailure(error) ? error : new Failure(NO, `${file} was not written: ${messageOf(error)}`);
  } finally {
    discard();
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

function draftFolder(file: string): string {
  try {
    // SQLite would play another database's leftover log into the copy.
    const taken = [file, `${file}-wal`, `${file}-journal`].find((path) => lstatSync(path, { throwIfNoEntry: false }));
    if (taken) throw new Failure(NO, `${taken} exists already, and was left as it is. Name another file.`);
    return mkdtempSync(join(dirname(resolve(file)), ".tillbook-backup-"));
  } catch (error) {
    throw asFailure(error) ?? new Failure(USAGE, `Cannot write ${file}: ${messageOf(error)}`);
  }
}

/** A plain rename would replace a file that has appeared meanwhile. */
function publish(draft: string, file: string): void {
  try {
    linkSync(draft, file);
  } catch {
    // On a file system without hard links, the name is claimed first. This also fails if it is taken.
    closeSync(openSync(file, "wx", PRIVATE));
    renameSync(draft, file);
  }
}

function sync(path: string, flags: string): void {
  const descriptor = openSync(path, flags);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
