import type { Worker } from "./worker.js";

/** The library's calls that write: each tries the jobs that it caused, where nothing else would, and is waited for. */
export class Calls {
  private underWay = 0;
  private readonly onIdle: (() => void)[] = [];

  constructor(private readonly worker: Worker) {}

  track<Args extends unknown[], Result>(call: (...args: Args) => Promise<Result>): (...args: Args) => Promise<Result> {
    return async (...args) => {
      this.underWay += 1;
      try {
        const result = await call(...args);
        if (this.worker.hasCaused) await this.worker.runCaused();
        return result;
      } finally {
        this.underWay -= 1;
        if (this.underWay === 0) for (const resolve of this.onIdle.splice(0)) resolve();
      }
    };
  }

  async finish(): Promise<void> {
    if (this.underWay > 0) await new Promise<void>((resolve) => this.onIdle.push(resolve));
  }
}
