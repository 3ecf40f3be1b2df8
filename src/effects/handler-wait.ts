import { sleep } from "../base/host.js";
import { HANDLER_CHANNEL, laneOf } from "../outbox/outbox.js";
import type { Worker } from "../outbox/worker.js";
import type { Database } from "../store/database.js";
import { prepared } from "../store/prepared.js";

const POLL_MS = 50;

/** `elsewhere`: this process has no handlers, and leaves the work to one that has. */
export type HandlerOutcome = "handled" | "failed" | "busy" | "elsewhere";

const stateOfEffect = prepared((db, noticeId: string, channel: string) =>
  db.selectFrom("tillbook_effects").select("state").where("notice_id", "=", noticeId).where("channel", "=", channel),
);

export function isSettled(state: string | null | undefined): boolean {
  return state !== "queued" && state !== "failed";
}

/** Lets a delivery wait for the handlers that it caused. */
export class HandlerWait {
  constructor(
    private readonly database: Database,
    private readonly worker: Worker,
    private readonly timeLimit: number,
  ) {}

  /** Runs the order's handlers, without waiting for their retry time, until the one for this notice has succeeded. */
  async until(orderSeq: number, noticeId: string): Promise<HandlerOutcome> {
    const { host } = this.database;
    const lane = laneOf(HANDLER_CHANNEL, orderSeq);
    if (!this.worker.serves(lane.queue)) return "elsewhere";
    const deadline = host.now() + this.timeLimit;
    for (;;) {
      const outcome = await this.worker.runOne(lane, "early");
      const [effect] = await this.database.read((tx) => stateOfEffect(tx, noticeId, HANDLER_CHANNEL));
      if (isSettled(effect?.state)) return "handled";
      if (outcome === "failed" || effect?.state === "failed") return "failed";
      if (host.now() >= deadline) return "busy";
      // Another process is running it.
      if (outcome === null) await sleep(host, POLL_MS);
    }
  }
}
