import type { World } from "../world/world.js";
import type { OpenCase } from "./cases.js";
import { dueOf, moneyOf, paidNotices } from "./order-totals.js";
import { isAmong, type ProviderState, statesIn } from "./provider-state.js";
import type { RefundCallsChecker } from "./refund-calls.js";
import { isManual, type Rows } from "./table-rows.js";

/** What the books hold, and has since changed with no webhook. The product must find that out by itself. */
export function owedToPolling(world: World, providerState: ProviderState, rows: Rows): string[] {
  const changed = statesIn(rows).flatMap(([id, state]) => {
    const object = providerState.objects.get(id);
    return object && isAmong(world.profile.unannounced, object) && state !== object.states.at(-1)
      ? [`${id} is ${object.status}`]
      : [];
  });
  // Polls grow rarer with a payment's age, so after a blackout the next is too far off to wait for.
  const waiting = world.plan.blackout ? [] : unshipped(world, providerState, rows);
  return [...changed, ...waiting.map(({ id }) => `${id} is paid and in no doubt, and has not shipped`)];
}

/** The orders that the books cover and that have not shipped, though none of their money awaits approval. */
function unshipped({ account }: World, providerState: ProviderState, rows: Rows): Rows["orders"] {
  return rows.orders.filter(
    (order) =>
      paidNotices(rows, order).length === 0 &&
      moneyOf(rows, order).mayShip &&
      !rows.payments.some(
        (row) => row.order_seq === order.seq && !isManual(row) && providerState.awaitsApproval(account.truth(row.id)),
      ),
  );
}

export function checkShipped(world: World, providerState: ProviderState, rows: Rows): void {
  for (const { id } of unshipped(world, providerState, rows))
    world.history.fail("progress", `${id} is paid, and order.paid was never noticed`);
}

/** Invariant 4. A fee may wait for a sweep, and so may an object that nothing has told of. */
export function checkAgreement(world: World, providerState: ProviderState, rows: Rows, swept: boolean): void {
  const { account, history, profile } = world;
  const mayBeMissing = swept ? profile.unlisted : profile.unannounced;
  const booked = new Map(statesIn(rows));
  const when = swept ? "after a sweep" : "with no event lost";
  for (const [id, object] of providerState.objects) {
    const { states } = object;
    if (providerState.isReplaced(id)) {
      if (booked.has(id)) history.fail(4, `${when}, ${id} has been captured at the provider, and is a hold here`);
      continue;
    }
    // A payment page that nobody has used is no attempt to pay.
    if (object.status === "created" && !booked.has(id)) continue;
    if (booked.get(id) === states.at(-1) || (!booked.has(id) && isAmong(mayBeMissing, object))) continue;
    history.fail(4, `${when}, ${id} is "${states.at(-1)}" at the provider, and "${booked.get(id) ?? "absent"}" here`);
  }
  for (const { id, fee } of swept ? rows.payments.filter((row) => !isManual(row)) : []) {
    if (fee === null && account.truth(id).fee) history.fail(4, `${when}, the fee of ${id} is still not booked`);
  }
}

/** Their causes are all gone once faults have stopped. The provider here never contradicts itself. */
const PASSING_CASES = ["provider_mismatch", "effect_failed", "event_failed", "source_unreachable"];

/** Once faults have stopped, whatever has not come to its end must be in front of a person. */
export function checkProgress(
  { history, clock, profile }: World,
  providerState: ProviderState,
  calls: RefundCallsChecker,
  rows: Rows,
  cases: OpenCase[],
): void {
  const stuck = (detail: string): void => history.fail("progress", detail);
  for (const order of rows.orders) {
    if (paidNotices(rows, order).length > 0) continue;
    const { paid, held, refunded, pending, disputed } = moneyOf(rows, order);
    const awaitsCapture = held > 0 && paid - refunded + held >= dueOf(rows, order);
    const awaitsPart = order.part_payments === 1 && order.paid_at_cancel === null;
    const idle = paid > refunded && pending === 0 && disputed === 0 && !awaitsCapture && !awaitsPart;
    if (idle && !cases.some(({ order_seq }) => order_seq === order.seq)) {
      stuck(`${order.id} keeps money, with neither order.paid nor a case`);
    }
  }
  for (const { id, status } of rows.refunds) {
    const expiry = rows.refund_requests.find(({ refund_id }) => refund_id === id)?.expires_at ?? 0;
    if (status === "queued" || (status === "awaiting_approval" && expiry < clock.now))
      stuck(`${id} is still ${status}`);
    const hasCase = cases.some(({ kind, subject }) => kind === "refund_unknown" && subject === id);
    if ((status === "unknown") !== hasCase)
      stuck(`${id} is ${status}, with ${hasCase ? "a" : "no"} refund_unknown case`);
  }
  // A payment of the other mode stays in the account, and so does its case.
  const lasting = [...providerState.strays].map((id) => `provider_mismatch ${profile.subject.name}:${id}`);
  // So does that of a request whose key turned out to be taken, unless the first answer told its requester so.
  for (const id of calls.displaced) lasting.push(`provider_mismatch ${id}`);
  for (const { kind, subject } of cases)
    if (PASSING_CASES.includes(kind) && !lasting.includes(`${kind} ${subject}`))
      stuck(`${kind} is still open for ${subject}`);
}
