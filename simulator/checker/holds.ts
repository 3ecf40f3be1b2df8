import type { Call } from "../../src/testing/index.js";
import type { HoldCall } from "../providers/profile.js";
import type { World } from "../world/world.js";
import type { OpenCase } from "./cases.js";
import type { Rows } from "./table-rows.js";

type Payment = Rows["payments"][number];

/** A capture or a release as the shop asked for it. */
export interface HoldRequest extends Pick<HoldCall, "kind" | "paymentId"> {
  key: string;
  /** What the buyer's bank was holding. */
  held: number;
  /** Left out, a capture takes all. */
  amount: number | undefined;
  /** How often it was sent and not refused. With 0, nothing may come of it. */
  standing: number;
}

/** What the books say of a capture or a release. */
interface Operation {
  id: string;
  kind: HoldCall["kind"];
  orderId: string;
  amount: number;
  status: string;
}

export const operationsOf = ({ hold }: Payment): Operation[] =>
  (JSON.parse(hold ?? "{}") as { operations?: Operation[] }).operations ?? [];

/** A capture with an id of its own keeps that of its hold. */
export const holdIdOf = ({ id, hold_id }: Payment): string => hold_id ?? id;

export const takenBy = ({ kind, amount, held }: HoldRequest): number => (kind === "capture" ? (amount ?? held) : 0);

const describe = ({ kind, amount, paymentId }: Omit<HoldCall, "key">): string => `${kind} of ${amount} on ${paymentId}`;

/** Invariant 14, for captures and releases. */
export class HoldsChecker {
  readonly requests: HoldRequest[] = [];
  readonly endedInDashboard = new Set<string>();
  /** What each of the provider's idempotency keys was first sent with. */
  private readonly calls = new Map<string, { what: string; text: string }>();
  /** What any books have stored as about to be sent. */
  private readonly cleared = new Set<string>();

  constructor(private readonly world: World) {}

  asked(wish: Omit<HoldRequest, "key" | "standing">): HoldRequest {
    const request = { ...wish, key: `hold-${this.requests.length + 1}`, standing: 0 };
    this.requests.push(request);
    return request;
  }

  /** Returns the function that takes the answer, if one comes. */
  sent(request: HoldRequest): (isGranted: boolean) => void {
    request.standing += 1;
    return (isGranted) => {
      if (!isGranted) request.standing -= 1;
      else if (takenBy(request) > request.held) this.fail(`${request.key} was granted more than is held`);
    };
  }

  /** Returns the call's name in the trace. */
  callLeaves(node: string, sent: Call): string {
    const { history, profile, restores } = this.world;
    const call = profile.holdEndedBy(sent);
    const what = describe(call);
    const key = call.key ?? what;
    const text = `${sent.path} ${sent.body}`;
    const first = this.calls.get(key);
    history.record(node, first ? "operation sent again" : `${call.kind} sent`, what);
    this.calls.set(key, first ?? { what, text });

    const askers = this.requests.filter((one) => describe({ ...one, amount: takenBy(one) }) === what);
    const keys = [...this.calls.values()].filter((other) => other.what === what);
    if (call.key === undefined) this.fail(`the ${what} was sent without a key`);
    if (first && first.text !== text) this.fail(`${key} was sent again with other parameters`);
    if (!this.cleared.has(what)) this.fail(`the ${what} was sent before it was stored`);
    // A restore can bring back a request that was refused later.
    if (!askers.some(({ standing, held }) => call.amount <= held && (standing > 0 || restores > 0 || first)))
      this.fail(`nobody asked for the ${what}, or it was refused`);
    if (keys.length > askers.length) this.fail(`the ${what} was sent again under another key`);
    return key;
  }

  check(before: Rows, rows: Rows, node: string): void {
    for (const payment of rows.payments === before.payments ? [] : rows.payments) {
      const old = before.payments.find((row) => holdIdOf(row) === holdIdOf(payment));
      if (payment.hold !== old?.hold) this.checkOperations(rows, payment, old);
    }
    for (const notice of rows.notices === before.notices ? [] : rows.notices) {
      const isNew = notice.type === "payment.expiring" && !before.notices.some(({ id }) => id === notice.id);
      if (isNew) this.checkWarning(rows, notice, node);
    }
  }

  /** An hour before the hold lapses. */
  checkWarned(rows: Rows, paymentId: string): void {
    if (warningsOf(rows, paymentId).length === 0) this.fail(`${paymentId} is about to lapse, and nobody was warned`);
  }

  /** The books know what became of every call, and a person hears of money that the shop wanted and did not get. */
  checkSettled(rows: Rows, cases: OpenCase[]): void {
    const { account, restores } = this.world;
    for (const payment of rows.payments) {
      const operations = operationsOf(payment);
      const last = operations.at(-1);
      if (!last) continue;
      const id = holdIdOf(payment);
      const { captured, held, underReview } = account.truth(id);
      if (last.status !== "succeeded" && last.status !== "failed") this.fail(`${last.id} is still ${last.status}`);
      const isOurs = captured > 0 && !this.endedInDashboard.has(id) && restores === 0;
      if (isOurs && !operations.some(({ status, amount }) => status === "succeeded" && amount === captured))
        this.fail(`tillbook has captured ${captured} of ${id}, and shows no such capture`);
      const order = rows.orders.find(({ seq }) => seq === payment.order_seq);
      const isWanted = last.kind === "capture" && order?.id === last.orderId && order.paid_at_cancel === null;
      const isTold = cases.some(({ kind, order_seq }) => kind === "capture_failed" && order_seq === order?.seq);
      if (isWanted && held > 0 && !underReview && !isTold) this.fail(`${id} was not captured, and there is no case`);
    }
  }

  private checkOperations(rows: Rows, payment: Payment, old: Payment | undefined): void {
    const paymentId = holdIdOf(payment);
    const earlier = old ? operationsOf(old) : [];
    for (const { id, kind, amount, status } of operationsOf(payment)) {
      if (status === earlier.find((one) => one.id === id)?.status) continue;
      const what = describe({ kind, amount, paymentId });
      if (status === "unknown") {
        this.cleared.add(what);
        const order = rows.orders.find(({ seq }) => seq === payment.order_seq);
        if (kind === "capture" && order?.paid_at_cancel !== null) this.fail(`the ${what} is for a cancelled order`);
      }
      const { captured, held } = this.world.account.truth(paymentId);
      if (status === "succeeded" && (captured !== amount || held > 0))
        this.fail(`the ${what} is booked as made, and the provider has ${captured} captured and ${held} held`);
    }
  }

  private checkWarning(rows: Rows, { data }: Rows["notices"][number], node: string): void {
    const { paymentId } = JSON.parse(data) as { paymentId: string };
    this.world.history.record(node, "payment.expiring", paymentId);
    if (warningsOf(rows, paymentId).length > 1) this.fail(`payment.expiring was noticed twice for ${paymentId}`);
    if (!rows.payments.some(({ id, held }) => id === paymentId && held > 0))
      this.fail(`payment.expiring was noticed for ${paymentId}, which holds nothing`);
  }

  private fail(detail: string): void {
    this.world.history.fail(14, detail);
  }
}

function warningsOf({ notices }: Rows, paymentId: string): Rows["notices"] {
  return notices.filter(({ type, data }) => type === "payment.expiring" && data.includes(`"${paymentId}"`));
}
