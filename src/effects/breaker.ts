import { SECOND } from "../base/time.js";

const FAILURES_TO_OPEN = 10;
const PROBE_EVERY = SECOND;
const OUTAGE_BEFORE_CASE = 15 * SECOND;

/** Keeps a dead channel's backlog from costing anything: after a run of failures, one probe a second. */
export class Breaker {
  private failures = 0;
  private firstAt = 0;
  private lastAt = 0;
  private succeededAt = 0;

  get isOpen(): boolean {
    return this.failures >= FAILURES_TO_OPEN;
  }

  get pausedUntil(): number {
    return this.isOpen ? this.lastAt + PROBE_EVERY : 0;
  }

  /** Probes go round the backlog, so no single effect may fail often enough to show an outage. */
  get isLasting(): boolean {
    return this.isOpen && this.lastAt - this.firstAt >= OUTAGE_BEFORE_CASE;
  }

  /** An effect that was failing before the last success has a fault of its own, which says nothing of the channel. */
  failed(now: number, failingSince: number | null): void {
    if (failingSince !== null && failingSince <= this.succeededAt) return;
    if (this.failures === 0) this.firstAt = now;
    this.failures += 1;
    this.lastAt = now;
  }

  /** Answers whether this ends an outage. */
  succeeded(now: number): boolean {
    const wasOpen = this.isOpen;
    this.succeededAt = now;
    this.failures = 0;
    return wasOpen;
  }
}
