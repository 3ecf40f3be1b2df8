import type { Connection } from "../../src/store/store.js";
import type { Call } from "../../src/testing/index.js";
import type { World } from "../world/world.js";
import { BillingChecker } from "./billing.js";
import { BooksChecker } from "./books.js";
import { checkFailedCaptures, checkFailedRefunds, checkFraudCases, hasCase, type OpenCase } from "./cases.js";
import { PagesChecker } from "./checkout-pages.js";
import { ClosingReceiptsChecker } from "./closing-receipts.js";
import { CorrectionsChecker } from "./corrections.js";
import { DeliveriesChecker } from "./deliveries.js";
import { checkNewReminders, checkOwedReminders } from "./dispute-reminders.js";
import { EffectsChecker } from "./effects.js";
import { checkErased } from "./erasure.js";
import { checkAgreement, checkProgress, checkShipped, owedToPolling } from "./final-state.js";
import { HoldsChecker } from "./holds.js";
import { checkLedger } from "./ledger.js";
import { NoticesChecker } from "./notices.js";
import { dueOf, moneyOf, paidNotices } from "./order-totals.js";
import { PartPaymentsChecker } from "./part-payments.js";
import { LostPoints } from "./points-lost-in-restore.js";
import { PricesChecker } from "./prices.js";
import { ProviderReports } from "./provider-reports.js";
import { type ProviderRefund, ProviderState } from "./provider-state.js";
import { RefundCallsChecker } from "./refund-calls.js";
import { checkReservations, noteRefundSteps } from "./reservations.js";
import { ShippingChecker } from "./shipping.js";
import { type Commit, NO_ROWS, type Rows, readRows, select } from "./table-rows.js";

const openCases = (connection: Connection): Promise<OpenCase[]> =>
  select<OpenCase>(connection, "select * from tillbook_cases where state = 'open'");

/** Sees every commit, every call and every change at the provider. It runs none of the product's code. */
export class Checker {
  rows = NO_ROWS;
  /** A restore has lost events, and nothing makes tillbook find them again until somebody sweeps. */
  lacksSweep = false;
  readonly notices: NoticesChecker;
  readonly providerState: ProviderState;
  readonly books: BooksChecker;
  readonly calls: RefundCallsChecker;
  readonly effects: EffectsChecker;
  readonly deliveries: DeliveriesChecker;
  readonly providerReports: ProviderReports;
  readonly pages: PagesChecker;
  readonly corrections: CorrectionsChecker;
  readonly parts: PartPaymentsChecker;
  readonly holds: HoldsChecker;
  readonly receipts: ClosingReceiptsChecker;
  readonly billing: BillingChecker;
  private readonly prices: PricesChecker;
  private readonly shipping: ShippingChecker;
  private readonly lostPoints: LostPoints;

  constructor(private readonly world: World) {
    this.providerState = new ProviderState(world);
    this.books = new BooksChecker(world, this.providerState);
    this.calls = new RefundCallsChecker(world, this.providerState);
    this.corrections = new CorrectionsChecker(world, this.providerState, this.calls);
    this.effects = new EffectsChecker(world);
    this.notices = new NoticesChecker(world);
    this.lostPoints = new LostPoints(this.providerState);
    this.providerReports = new ProviderReports(world, this.providerState);
    this.deliveries = new DeliveriesChecker(world, this.effects.handled, this.providerReports);
    this.pages = new PagesChecker(world, this.providerState);
    this.parts = new PartPaymentsChecker(world, this.providerState);
    this.holds = new HoldsChecker(world);
    this.prices = new PricesChecker(world, this.providerState, this.holds);
    this.receipts = new ClosingReceiptsChecker(world);
    this.billing = new BillingChecker(world, this.providerState);
    this.shipping = new ShippingChecker(world, this.providerState, this.providerReports);
  }

  /** Called inside a transaction that is about to commit. Without `written`, every table is read. */
  async checkCommit(connection: Connection, written: ReadonlySet<string> | undefined, node: string): Promise<Commit> {
    const { clock, history } = this.world;
    const before = this.rows;
    const rows = await readRows(connection, before, written);
    const commit = { rows, at: clock.now, step: clock.step };
    this.rows = rows;
    if (rows === before) return commit;
    noteRefundSteps(history, before, rows, node);
    this.corrections.check(before, rows);
    this.holds.check(before, rows, node);
    this.prices.check(before, rows, node);
    this.receipts.check(before, rows, node);
    this.billing.check(before, rows, node);
    // Before the deliveries, since an event that this very commit stores may have come after the one that shipped an order.
    this.shipping.check(before, rows, node);
    this.pages.check(rows);
    this.parts.check(before, rows, node);
    await this.deliveries.check(connection, before, rows);
    this.books.check(before, rows, node);
    this.calls.check(commit);
    this.effects.check(before, rows, node);
    this.notices.check(before, rows, node);
    this.lostPoints.check(before, rows);
    checkReservations(history, this.providerState, this.calls, rows);
    checkNewReminders(this.world, before, rows, node);
    checkLedger(this.world, before, rows);
    checkErased(history, before, rows);
    return commit;
  }

  /**
   * Called as a copy is taken. Returns the function to call as it is put back, which makes the checker forget what
   * the books knew. What the provider, the shop and the feed's reader have seen stays.
   */
  snapshot(): (connection: Connection, told: boolean) => Promise<void> {
    const parts = [
      this.books,
      this.calls,
      this.deliveries,
      this.providerReports,
      this.pages,
      this.shipping,
      this.corrections,
      this.parts,
      this.billing,
    ];
    const rewinds = parts.map((part) => part.snapshot());
    return async (connection, told) => {
      this.rows = await readRows(connection, NO_ROWS);
      // Where lists lag, the sweep of the first start comes too early.
      this.lacksSweep = !told || this.world.profile.subject.listLag > 0;
      this.lostPoints.restored(this.rows);
      for (const rewind of rewinds) rewind(this.rows, told);
    };
  }

  /** Checks a call that would change something at the provider, and names it. Undefined for any other call. */
  callLeaves(node: string, commit: Commit | undefined, call: Call): string | undefined {
    const { account } = this.world;
    if (account.isRefundCall(call)) return this.calls.refundLeaves(node, commit, call);
    if (account.closing?.isCall(call)) return "a closing receipt";
    return account.isHoldCall?.(call) ? this.holds.callLeaves(node, call) : undefined;
  }

  /** Called after every step. Returns the provider's new refunds. */
  lookAtProvider(): ProviderRefund[] {
    const known = this.providerState.refunds.length;
    if (this.providerState.refresh()) {
      checkReservations(this.world.history, this.providerState, this.calls, this.rows);
      this.pages.look();
    }
    return this.providerState.refunds.slice(known);
  }

  /** Jobs that are running, due or failing. An unknown refund's is retried for good, so its case is what counts. */
  async unfinishedJobs(connection: Connection): Promise<string[]> {
    const jobs = await select<{ name: string }>(
      connection,
      `select queue || ' ' || key as name from tillbook_jobs
       where lease is not null or run_at <= ${this.world.clock.now} or queue like 'reread.%' or queue like 'unconfirmed.%'
         or (error is not null and key not in (select subject from tillbook_cases where kind = 'refund_unknown' and state = 'open'))`,
    );
    const polled = [
      ...owedToPolling(this.world, this.providerState, this.rows),
      ...this.parts.owedToPolling(this.rows),
    ];
    return [...jobs.map(({ name }) => name), ...polled];
  }

  /** Before the sweep, whose reads would make up for a reminder that was never planned. */
  checkReminders(): void {
    checkOwedReminders(this.world, this.rows);
  }

  checkWithoutSweep(): void {
    checkAgreement(this.world, this.providerState, this.rows, false);
    this.billing.checkAgreement(this.rows, "with no event lost");
    checkShipped(this.world, this.providerState, this.rows);
  }

  /** After a sync a payment is under the order that it names, unless another has shipped or announced a part. Returns that one. */
  async checkLabel(connection: Connection, paymentId: string): Promise<string | undefined> {
    const { account, history } = this.world;
    const { orders, payments } = this.rows;
    const truth = account.truth(paymentId);
    const order = orders.find(({ seq }) => seq === payments.find(({ id }) => id === truth.id)?.order_seq);
    const named = this.providerState.orderOf(truth);
    if (order?.id === named) return undefined;
    const flagged = hasCase(await openCases(connection), "provider_mismatch", paymentId);
    const wasTold = this.rows.notices.some(
      ({ type, order_seq }) => order_seq === order?.seq && (type === "order.paid" || type === "order.part_paid"),
    );
    if (order && wasTold && flagged) return order.id;
    history.fail(
      4,
      `${paymentId} names ${named}, and after a sync is under ${order?.id}${flagged ? "" : " with no case"}`,
    );
    return undefined;
  }

  /** The orders whose points a restore can leave wrong. */
  private hasLostPoints(order: Rows["orders"][number]): boolean {
    if (this.world.restores === 0) return false;
    const { paid, refunded, lost } = moneyOf(this.rows, order);
    // It shipped in the lost books, and these hold it back, as when it has been cancelled, repriced or put in review since.
    const isHeldBack = this.notices.wasEverPaid(order.id) && paidNotices(this.rows, order).length === 0;
    if (isHeldBack && (paid > refunded + lost || paid < dueOf(this.rows, order))) return true;
    if (this.corrections.touched.has(order.id) || this.lostPoints.mayBeOff(this.rows, order)) return true;
    // Restored books see only the order that a payment names now.
    return this.providerState.relabelled().some((id) => this.providerState.hasNamed(id, order.id));
  }

  async checkAfterSweep(connection: Connection): Promise<void> {
    const { rows } = await this.checkCommit(connection, undefined, "end");
    const cases = await openCases(connection);
    const credits = await select<{ notice_id: string }>(connection, "select notice_id from shop_credits");
    checkAgreement(this.world, this.providerState, rows, true);
    checkShipped(this.world, this.providerState, rows);
    checkProgress(this.world, this.providerState, this.calls, rows, cases);
    checkFraudCases(this.world, this.providerState, rows, cases);
    checkFailedCaptures(this.world, this.pages, rows, cases);
    checkFailedRefunds(this.world, this.providerState, this.calls, rows, cases);
    const underpaid = await select<OpenCase>(connection, "select * from tillbook_cases where kind = 'underpaid'");
    this.parts.checkSettled(
      rows,
      underpaid.map(({ order_seq }) => order_seq),
    );
    this.holds.checkSettled(rows, cases);
    this.receipts.checkSettled(rows, cases);
    this.billing.checkAgreement(rows, "after a sweep");
    this.billing.checkCases(rows, cases);
    const [left] = await select<{ name: string }>(
      connection,
      "select channel || ' of ' || notice_id as name from tillbook_effects where state = 'queued'",
    );
    if (left) this.world.history.fail("progress", `every job has ended, and the ${left.name} is still queued`);
    this.effects.checkSettled(
      rows,
      credits.map(({ notice_id }) => notice_id),
      (order) => this.hasLostPoints(order),
    );
  }
}
