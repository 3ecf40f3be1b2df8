import { StoreUnavailable } from "../../src/base/errors.js";
import type { Store } from "../../src/index.js";

/** A store on another's connections. Closing it waits for its transactions and refuses more, but leaves those open. */
export function lend(store: Store): Store {
  const running = new Set<Promise<unknown>>();
  let closed = false;
  const track = <Result>(begin: () => Promise<Result>): Promise<Result> => {
    if (closed) return Promise.reject(new StoreUnavailable("the database has been closed"));
    const transaction = begin().finally(() => running.delete(transaction));
    running.add(transaction);
    return transaction;
  };
  return {
    ...store,
    write: (work, options) => track(() => store.write(work, options)),
    read: (work) => track(() => store.read(work)),
    async close() {
      closed = true;
      await Promise.allSettled(running);
    },
  };
}
