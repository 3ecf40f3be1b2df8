import { StoreUnavailable } from "../base/errors.js";
import type { Database } from "./database.js";
import type { Tx } from "./tx.js";

const MAX_BATCH = 256;
/** A smaller batch is not worth a transaction beside one that is under way. */
const MIN_CONCURRENT_BATCH = 16;

interface Waiter<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Lets items that arrive during one commit share the next. Each is answered after its own commit. */
export class GroupCommit<Item, Result> {
  private readonly waiting: Waiter<Item, Result>[] = [];
  private readonly underWay = { batches: 0, items: 0 };
  private scheduled = false;

  /** @param apply answers with one result for each item, in their order */
  constructor(
    private readonly database: Database,
    private readonly apply: (tx: Tx, items: Item[]) => Promise<Result[]>,
    private readonly access: "transact" | "read" = "transact",
  ) {}

  submit(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      this.drainSoon();
    });
  }

  // Not a timer: requests that are already in the sockets join the batch, and nothing else is waited for.
  private drainSoon(): void {
    if (this.scheduled || !this.mayBegin()) return;
    this.scheduled = true;
    this.database.host.soon(() => {
      this.scheduled = false;
      while (this.mayBegin()) void this.begin();
    });
  }

  private get concurrency(): number {
    return this.database.store.concurrentBatches ?? 1;
  }

  private mayBegin(): boolean {
    const { batches } = this.underWay;
    return batches < this.concurrency && this.waiting.length >= (batches === 0 ? 1 : MIN_CONCURRENT_BATCH);
  }

  private async begin(): Promise<void> {
    const { underWay, waiting } = this;
    const share = Math.ceil((waiting.length + underWay.items) / this.concurrency);
    const batch = waiting.splice(0, Math.min(MAX_BATCH, Math.max(share, MIN_CONCURRENT_BATCH)));
    underWay.batches += 1;
    underWay.items += batch.length;
    await this.commit(batch);
    underWay.batches -= 1;
    underWay.items -= batch.length;
    this.drainSoon();
  }

  private async commit(batch: Waiter<Item, Result>[]): Promise<void> {
    try {
      const items = batch.map(({ item }) => item);
      const results = await this.database[this.access]((tx) => this.apply(tx, items));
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
