import { StoreUnavailable } from "../base/errors.js";
import type { Database } from "./database.js";
import type { Tx } from "./tx.js";

const MAX_BATCH = 256;

interface Waiter<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Lets items that arrive during one commit share the next. Each is answered after its own commit. */
export class GroupCommit<Item, Result> {
  private readonly waiting: Waiter<Item, Result>[] = [];
  private draining = false;

  /** @param apply answers with one result for each item, in their order */
  constructor(
    private readonly database: Database,
    private readonly apply: (tx: Tx, items: Item[]) => Promise<Result[]>,
  ) {}

  submit(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      if (!this.draining) this.drainSoon();
    });
  }

  // Not a timer: requests that are already in the sockets join the batch, and nothing else is waited for.
  private drainSoon(): void {
    this.draining = true;
    this.database.host.soon(async () => {
      await this.commit(this.waiting.splice(0, MAX_BATCH));
      this.draining = false;
      if (this.waiting.length > 0) this.drainSoon();
    });
  }

  private async commit(batch: Waiter<Item, Result>[]): Promise<void> {
    try {
      const items = batch.map(({ item }) => item);
      const results = await this.database.transact((tx) => this.apply(tx, items));
      for (const [index, waiter] of batch.entries()) waiter.resolve(results[index] as Result);
    } catch (error) {
      if (error instanceof StoreUnavailable) {
        // Those behind would only wait in turn for the same outage.
        for (const waiter of [...batch, ...this.waiting.splice(0)]) waiter.reject(error);
      } else if (batch.length === 1) {
        batch[0]?.reject(error);
      } else {
        // One bad item must not fail its neighbours.
        for (const waiter of batch) await this.commit([waiter]);
      }
    }
  }
}
