import { sleep } from "../base/host.js";
import { HANDLER_CHANNEL, laneOf } from "../outbox/outbox.js";
import type { Worker } from "../outbox/worker.js";
import type { Database } from "../store/database.js";
import { GroupCommit } from "../store/group-commit.js";
import { prepared } from "../store/prepared.js";
import type { Tx } from "../store/tx.js";

const POLL_MS = 50;

/** `elsewhere`: this process has no handlers, and leaves the work to one that has. */
export type HandlerOutcome = "handled" | "failed" | "busy" | "elsewhere";

const statesOfEffects = prepared((db, noticeIds: string[], channel: string) =>
  db
    .selectFrom("tillbook_effects")
    .select(["notice_id", "state"])
    .where("notice_id", "in", noticeIds)
    .where("channel", "=", channel),
);

async function readStates(tx: Tx, noticeIds: string[]): Promise<(string | undefined)[]> {
  const rows = await statesOfEffects(tx, noticeIds, HANDLER_CHANNEL);
  const states = new Map(rows.map(({ notice_id, state }) => [notice_id, state]));
  return noticeIds.map((id) => states.get(id));
}

export function isSettled(state: string | null | undefined): boolean {
  return state !== "queued" && state !== "failed";
}

/** Lets a delivery wait for the handlers that it caused. */
export class HandlerWait {
  private readonly states: GroupCommit<string, string | undefined>;

  constructor(
    private readonly database: Database,
    private readonly worker: Worker,
    private readonly timeLimit: number,
  ) {
    this.states = new GroupCommit(database, readStates, "read");
  }

  /** Runs the order's handlers, without waiting for their retry time, until the one for this notice has succeeded. */
  async until(orderSeq: number, noticeId: string): Promise<HandlerOutcome> {
    const { host } = this.database;
    const lane = laneOf(HANDLER_CHANNEL, orderSeq);
    if (!this.worker.serves(lane.queue)) return "elsewhere";
    const deadline = host.monotonic() + this.timeLimit;
    for (;;) {
      const outcome = await this.worker.runOne(lane, "early");
      const state = await this.states.submit(noticeId);
      if (isSettled(state)) return "handled";
      if (outcome === "failed" || state === "failed") return "failed";
      if (host.monotonic() >= deadline) return "busy";
      // Another process is running it.
      if (outcome === null) await sleep(host, POLL_MS);
    }
  }
}
