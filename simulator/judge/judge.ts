import type { Connection } from "../../src/store/store.js";
import type { World } from "../world/world.js";
import { BooksJudge } from "./books.js";
import { DeliveriesJudge } from "./deliveries.js";
import { EffectsJudge } from "./effects.js";
import { checkLedger } from "./ledger.js";
import { RefundCallsJudge } from "./refund-calls.js";
import { checkReservations, noteRefundSteps } from "./reservations.js";
import { type Commit, NO_ROWS, readRows, select } from "./rows.js";
import { checkAgreement, checkProgress, type OpenCase, owedToPolling } from "./settled.js";
import { type RefundTruth, Truth } from "./truth.js";

/** Sees every commit, every call and every change at the provider. It runs none of the product's code. */
export class Judge {
  rows = NO_ROWS;
  readonly truth: Truth;
  readonly books: BooksJudge;
  readonly calls: RefundCallsJudge;
  readonly effects: EffectsJudge;
  readonly deliveries: DeliveriesJudge;

  constructor(private readonly world: World) {
    this.truth = new Truth(world);
    this.books = new BooksJudge(world, this.truth);
    this.calls = new RefundCallsJudge(world, this.truth);
    this.effects = new EffectsJudge(world);
    this.deliveries = new DeliveriesJudge(world, this.effects.handled);
  }

  /** Called inside a transaction that is about to commit. Without `written`, every table is read. */
  async witness(connection: Connection, written: ReadonlySet<string> | undefined, node: string): Promise<Commit> {
    const { clock, history } = this.world;
    const before = this.rows;
    const rows = await readRows(connection, before, written);
    const commit = { rows, at: clock.now, step: clock.step };
    this.rows = rows;
    if (rows === before) return commit;
    noteRefundSteps(history, before, rows, node);
    await this.deliveries.check(connection, before, rows);
    this.books.check(before, rows, node);
    this.calls.check(commit);
    this.effects.check(before, rows, node);
    checkReservations(history, this.truth, rows);
    checkLedger(this.world, before, rows);
    return commit;
  }

  /** Called after every step. Answers with the provider's new refunds. */
  lookAtProvider(): RefundTruth[] {
    const known = this.truth.refunds.length;
    if (this.truth.look()) checkReservations(this.world.history, this.truth, this.rows);
    return this.truth.refunds.slice(known);
  }

  /** Jobs that are running, due or failing. An unknown refund's is retried for good, so its case is what counts. */
  async unfinishedJobs(connection: Connection): Promise<string[]> {
    const jobs = await select<{ name: string }>(
      connection,
      `select queue || ' ' || key as name from tillbook_jobs
       where lease is not null or run_at <= ${this.world.clock.now} or queue like 'reread.%' or queue like 'unconfirmed.%'
         or (error is not null and key not in (select subject from tillbook_cases where kind = 'refund_unknown' and state = 'open'))`,
    );
    return [...jobs.map(({ name }) => name), ...owedToPolling(this.world, this.truth, this.rows)];
  }

  checkWithoutSweep(): void {
    checkAgreement(this.world, this.truth, this.rows, false);
  }

  async checkAfterSweep(connection: Connection): Promise<void> {
    const { rows } = await this.witness(connection, undefined, "end");
    const cases = await select<OpenCase>(connection, "select * from tillbook_cases where state = 'open'");
    const credits = await select<{ notice_id: string }>(connection, "select notice_id from shop_credits");
    checkAgreement(this.world, this.truth, rows, true);
    checkProgress(this.world, this.truth, rows, cases);
    const [left] = await select<{ name: string }>(
      connection,
      "select channel || ' of ' || notice_id as name from tillbook_effects where state = 'queued'",
    );
    if (left) this.world.history.fail("progress", `every job has ended, and the ${left.name} is still queued`);
    this.effects.checkSettled(
      rows,
      credits.map(({ notice_id }) => notice_id),
    );
  }
}
