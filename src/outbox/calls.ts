import { StoreUnavailable } from "../base/errors.js";
import type { Worker } from "./worker.js";

/** The library's calls that write: each tries the jobs that it caused, where nothing else would, and is waited for. */
export class Calls {
  private readonly underWay = new Set<Promise<unknown>>();
  private closed = false;

  constructor(private readonly worker: Worker) {}

  track<Args extends unknown[], Result>(call: (...args: Args) => Promise<Result>): (...args: Args) => Promise<Result> {
    const run = async (args: Args): Promise<Result> => {
      if (this.closed) throw new StoreUnavailable("tillbook has been closed");
      const result = await call(...args);
      if (this.worker.hasCaused) await this.worker.runCaused();
      return result;
    };
    return (...args) => {
      const result = run(args).finally(() => this.underWay.delete(result));
      this.underWay.add(result);
      return result;
    };
  }

  /** Refuses new calls, and waits for those under way. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled(this.underWay);
  }
}
