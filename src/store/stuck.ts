import { StoreUnavailable } from "../base/errors.js";
import type { Host } from "../base/host.js";

/** Where the store has other connections, a transaction that has taken this long is no longer waited for. */
export const STUCK_AFTER_MS = 250;
/** How many transactions of one queue may be passed. Each keeps a connection, which the rest of the till needs too. */
export const MAX_PASSED = 3;

/** Another transaction holds a row that this one needs. Nothing was stored, and the database is otherwise well. */
export class RowLocked extends StoreUnavailable {}

/** The database takes no writes, because it is full, read-only or damaged. */
export class WritesRefused extends StoreUnavailable {}

/** Runs tasks one after another like a mutex, but starts the next beside one that is stuck. */
export class PassingQueue {
  private readonly waiting: (() => void)[] = [];
  private running = 0;
  /** The task that the others are waiting for. */
  private leader: object | undefined;

  constructor(private readonly host: Host) {}

  async run<T>(task: () => Promise<T>): Promise<T> {
    const turn = {};
    await new Promise<void>((resolve) => {
      this.waiting.push(() => {
        this.leader = turn;
        resolve();
      });
      this.startNext();
    });
    const giveWay = (): void => {
      if (this.leader === turn) this.leader = undefined;
      this.startNext();
    };
    const callOff = this.host.after(STUCK_AFTER_MS, giveWay, true);
    try {
      return await task();
    } finally {
      callOff();
      this.running -= 1;
      giveWay();
    }
  }

  private startNext(): void {
    if (this.leader || this.running > MAX_PASSED || this.waiting.length === 0) return;
    this.running += 1;
    this.waiting.shift()?.();
  }
}
