import type { Host } from "../base/host.js";
import type { Store } from "./store.js";
import { Tx } from "./tx.js";

/** A store with a clock: the only way that features reach their rows. */
export class Database {
  constructor(
    readonly store: Store,
    readonly host: Host,
  ) {}

  /** Resolves after a durable commit. `work` must do no I/O of its own, and may be run more than once. */
  async transact<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    const { tx, result } = await this.store.write(async (connection) => {
      const tx = new Tx(connection, this.store.dialect, this.host);
      return { tx, result: await tx.complete(work) };
    });
    tx.committed();
    return result;
  }

  read<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.store.read((connection) => new Tx(connection, this.store.dialect, this.host).complete(work));
  }
}
