import { StoreUnavailable } from "../../src/base/errors.js";
import { type Clock, SECOND } from "./clock.js";
import type { Process } from "./process.js";

/** Runs a process's jobs when they are due, as a Worker's alarm does. Polling through idle hours would take too long. */
export class Alarm {
  private set: { at: number; callOff(): void } | undefined;
  private running = false;
  /** The earliest time asked for during the run under way. */
  private asked = Number.POSITIVE_INFINITY;

  constructor(
    private readonly clock: Clock,
    private readonly process: Process,
    private readonly runJobs: () => Promise<{ nextAt: number | null }>,
  ) {}

  /** @param wallTime by the process's own clock. The wait is counted out, so a later step of that clock moves nothing. */
  expect(wallTime: number): void {
    this.ringAt(this.trueTime(wallTime));
  }

  ringAt(at: number): void {
    if (this.running) {
      this.asked = Math.min(this.asked, at);
    } else if (at < (this.set?.at ?? Number.POSITIVE_INFINITY)) {
      this.set?.callOff();
      this.set = { at, callOff: this.process.after(at - this.clock.now, () => void this.ring()) };
    }
  }

  private async ring(): Promise<void> {
    this.set = undefined;
    this.running = true;
    this.asked = Number.POSITIVE_INFINITY;
    const { nextAt } = await this.runJobs().catch((error: unknown) => {
      if (!(error instanceof StoreUnavailable)) throw error;
      return { nextAt: this.process.wallTime + SECOND };
    });
    this.running = false;
    this.ringAt(nextAt === null ? this.asked : Math.min(this.trueTime(nextAt), this.asked));
  }

  private trueTime(wallTime: number): number {
    return wallTime - this.process.wallTime + this.clock.now;
  }
}
