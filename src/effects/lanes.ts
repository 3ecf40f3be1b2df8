import { getLogger } from "@logtape/logtape";
import { sql } from "kysely";
import type { Explain } from "../base/errors.js";
import { createMutex } from "../base/mutex.js";

import { closeCases, findOpenCase, raiseCase } from "../cases/cases.js";
import {
  ATTEMPTS_BEFORE_CASE,
  backoff,
  GIVE_UP_AFTER,
  type Lease,
  LeaseLost,
  type Next,
  settleJobs,
} from "../outbox/jobs.js";
import { type NoticeRow, viewNotice } from "../outbox/notice.js";
import { laneQueue, type Outbox } from "../outbox/outbox.js";
import type { Queue, RunOutcome } from "../outbox/worker.js";
import { updating } from "../store/bulk.js";
import type { Database } from "../store/database.js";
import { GroupCommit } from "../store/group-commit.js";
import { prepared } from "../store/prepared.js";
import type { Tx } from "../store/tx.js";
import type { Channel } from "./channel.js";

const log = getLogger(["tillbook", "effects"]);

interface Effect extends NoticeRow {
  seq: number;
  state: string;
  attempts: number;
  failing_since: number | null;
}

/** How a lane's run ended. */
interface Turn {
  lease: Lease;
  /** Absent when there was nothing to try. */
  tried?: { effect: Effect; error: string | null; more: boolean };
}

const headOfLane = prepared((db, orderSeq: number, channel: string) =>
  db
    .selectFrom("tillbook_effects as e")
    .innerJoin("tillbook_notices as n", (join) =>
      join.onRef("n.order_seq", "=", "e.order_seq").onRef("n.id", "=", "e.notice_id"),
    )
    .leftJoin("tillbook_orders as o", "o.seq", "e.order_seq")
    .select([
      "e.seq",
      "e.state",
      "e.attempts",
      "e.failing_since",
      "n.id",
      "n.type",
      "n.at",
      "n.data",
      "o.id as order_id",
    ])
    .where("e.order_seq", "=", orderSeq)
    .where("e.channel", "=", channel)
    .where("e.state", "in", ["queued", "failed"])
    .orderBy("e.seq")
    .limit(sql.lit(2)),
);

const recording = updating("tillbook_effects", ["seq"], ["state", "attempts", "error", "failing_since", "at"]);

/** Delivers one channel's effects: in order within each order, at least once, each under its lane's lease. */
export class Lanes implements Queue {
  readonly name: string;
  readonly concurrency: number;
  private readonly oneAtATime = createMutex();
  private readonly commits: GroupCommit<Turn, void>;

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly channel: Channel,
    private readonly explain: Explain,
  ) {
    this.name = laneQueue(channel.name);
    this.concurrency = channel.concurrency;
    this.commits = new GroupCommit(database, async (tx, turns) => {
      await this.record(tx, turns);
      return turns.map(() => undefined);
    });
  }

  async run(lease: Lease): Promise<RunOutcome> {
    const [effect, following] = await this.database.read((tx) => headOfLane(tx, Number(lease.key), this.channel.name));
    if (effect?.state !== "queued") {
      // One that has failed for good holds back the rest, until a person retries or acknowledges it.
      await this.commits.submit({ lease });
      return effect ? "failed" : "succeeded";
    }
    const turn = (error: string | null): Turn => ({ lease, tried: { effect, error, more: following !== undefined } });
    try {
      const attempt = this.channel.attempt(viewNotice(effect));
      if ("within" in attempt) {
        await this.runWithin(attempt.within, turn(null));
        return "succeeded";
      }
      await attempt.send();
    } catch (thrown) {
      if (thrown instanceof LeaseLost) throw thrown;
      const error = this.explain(thrown);
      log.warn("Notice {noticeId} did not get through {channel}: {error}", {
        noticeId: effect.id,
        channel: this.channel.name,
        error,
      });
      await this.commits.submit(turn(error));
      return "failed";
    }
    await this.commits.submit(turn(null));
    return "succeeded";
  }

  // In a transaction of its own: a batch that fails is run again, and the shop's code must not be.
  private async runWithin(within: (tx: Tx) => Promise<void>, turn: Turn): Promise<void> {
    let rolledBack: unknown;
    // One at a time, so that bookings get their turn between two handlers that hang.
    await this.oneAtATime(() =>
      this.database.transact(async (tx) => {
        if (rolledBack) throw rolledBack;
        rolledBack = new Error("the transaction met a conflict, and was rolled back");
        await within(tx).catch((error: unknown) => {
          rolledBack = error || rolledBack;
          throw error;
        });
        await this.record(tx, [turn]);
      }),
    );
  }

  private async record(tx: Tx, turns: Turn[]): Promise<void> {
    await settleJobs(
      tx,
      turns.map((turn) => ({ lease: turn.lease, next: this.recordTurn(tx, turn) })),
    );
    const channel = this.channel.name;
    const tries = turns.flatMap(({ tried }) => tried ?? []);
    const lasting = tries.find(
      ({ effect, error }) =>
        error !== null && (effect.attempts + 1 >= ATTEMPTS_BEFORE_CASE || this.isSpent(effect, tx.now)),
    );
    if (lasting && lasting.error !== null) {
      await raiseCase(tx, this.outbox, {
        subject: channel,
        trouble: { kind: "effect_failed", channel, error: lasting.error },
      });
    } else if (tries.some(({ effect, error }) => error === null && effect.attempts > 0)) {
      await closeIfRecovered(tx, channel);
    }
  }

  private recordTurn(tx: Tx, { lease, tried }: Turn): Next {
    if (!tried) return { kind: "done" };
    const { effect, error, more } = tried;
    const row = { seq: effect.seq, attempts: effect.attempts + 1, error, at: tx.now };
    if (error === null) {
      tx.write(recording, { ...row, state: "accepted", failing_since: null });
      if (more) this.outbox.worker.mark(tx, lease);
      return { kind: "done" };
    }
    const spent = this.isSpent(effect, tx.now);
    tx.write(recording, { ...row, state: spent ? "failed" : "queued", failing_since: effect.failing_since ?? tx.now });
    return spent ? { kind: "done" } : { kind: "retry", error, at: tx.now + backoff(row.attempts) };
  }

  private isSpent(effect: Effect, now: number): boolean {
    return now - (effect.failing_since ?? now) >= GIVE_UP_AFTER;
  }
}

/** Closes a channel's case once none of its effects is failing. */
export async function closeIfRecovered(tx: Tx, channel: string): Promise<void> {
  const subject = { kind: "effect_failed", subject: channel } as const;
  if (!(await findOpenCase(tx, subject))) return;
  const failing = await tx.db
    .selectFrom("tillbook_effects")
    .select("seq")
    .where("state", "<>", sql.lit("accepted"))
    .where("state", "in", ["queued", "failed"])
    .where("channel", "=", channel)
    .where("error", "is not", null)
    .limit(1)
    .executeTakeFirst();
  if (!failing) await closeCases(tx, [subject]);
}
