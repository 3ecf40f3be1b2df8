import type { Correction } from "../../src/corrections/schemas.js";
import type { Wish } from "../checker/corrections.js";
import type { Member } from "../checker/refund-calls.js";
import { isManual } from "../checker/table-rows.js";
import { HOUR, SECOND } from "../world/clock.js";
import type { CoveragePoint } from "../world/coverage-points.js";
import { SHOP } from "../world/world.js";
import { revoke } from "./admins.js";
import { type Action, type Context, CUSTOMER, ORDER_AMOUNT } from "./context.js";
import { createOrder, nextOrderId, PRICES, requestOrder } from "./shop.js";
import { refundInDashboard, request } from "./staff.js";

// Staff put the books right, or believe that they do. Anybody may try, on any order, whatever else is going on.

const SUMS = [ORDER_AMOUNT, ORDER_AMOUNT, ORDER_AMOUNT / 2, 1000] as const;

const CORRECTIONS: Action[] = [
  moveAny,
  moveAny,
  moveMistyped,
  moveUnmarked,
  recordCash,
  recordCash,
  voidEntry,
  refundEntry,
  acceptAny,
  acceptShortPayment,
  acceptShortPayment,
  createForPayment,
  repriceAny,
  cancelAny,
  syncAny,
  faceDeadline,
];

export function scatterCorrections(context: Context, ms: number): void {
  const { clock, random } = context.world;
  let at = 0;
  for (let left = random.between(2, 6); left > 0; left--) {
    at = random.chance(0.3) ? at + random.between(0, 500) : random.between(0, ms);
    clock.after(at, () => void random.pick(CORRECTIONS)?.(context));
  }
}

type Send = () => Promise<{ ok: boolean } | undefined>;

/** Mostly as in the console: a preview, some thought, and a confirmation that may be clicked twice. */
async function correct(
  context: Context,
  point: CoveragePoint,
  correction: Correction,
  track: (member: Member, send: Send) => Promise<unknown>,
  idempotencyKey?: string,
): Promise<void> {
  const { world, cluster, checker } = context;
  const { clock, history, random } = world;
  const member = random.pick(checker.calls.team);
  if (!member) return;
  let version: string | undefined;
  if (random.chance(0.6)) {
    const preview = await cluster.ask((till) => till.corrections.preview(correction, member.id));
    if (preview?.ok) version = preview.version;
    await clock.sleep(random.between(0, random.pick([200, 5 * SECOND])));
  }
  const confirmation = { note: "By hand", version, idempotencyKey };
  const send: Send = async () => {
    history.note(member.name, `asks for ${JSON.stringify(correction)}`);
    const answer = await cluster.ask((till) => till.corrections.apply(correction, confirmation, member.id));
    if (answer?.ok) history.record(member.name, answer.changed ? point : "correction repeated");
    else if (answer?.ground === "stale") history.record(member.name, "stale correction refused");
    else if (answer) history.record(member.name, "correction refused", answer.ground);
    return answer;
  };
  if (random.chance(0.05)) clock.after(random.between(0, 300), () => void revoke(context, member));
  await Promise.all([track(member, send), random.chance(0.25) && track(member, send)]);
}

function wishFor({ checker }: Context, wish: Wish) {
  return (member: Member, send: Send) => checker.corrections.ask(member, wish, send);
}

function anyOrder({ world, checker }: Context): string | undefined {
  return world.random.pick([...checker.providerState.requestedOrders.keys()]);
}

function move(context: Context, paymentId: string, orderId: string, source = context.world.source): Promise<void> {
  const wish = { kind: "move", paymentId, orderId } as const;
  return correct(context, "payment moved by hand", { ...wish, source }, wishFor(context, wish));
}

async function moveAny(context: Context): Promise<void> {
  const payment = context.world.random.pick(context.checker.rows.payments);
  const orderId = anyOrder(context);
  if (payment && orderId) await move(context, payment.id, orderId, isManual(payment) ? "manual" : undefined);
}

/** The provider goes on naming the wrong order, and a real one gets that id later. */
async function moveMistyped(context: Context): Promise<void> {
  const { account, clock, currency, history, random } = context.world;
  const [meant, wrong] = [nextOrderId(context), nextOrderId(context)];
  await createOrder(context, meant);
  const id = account.pay({ shop: SHOP, orderId: wrong, amount: ORDER_AMOUNT, currency });
  history.record("customer", "payment", `${id} for ${wrong}`);
  await clock.sleep(random.between(0, random.pick([SECOND, 10 * SECOND])));
  await move(context, id, meant);
  await createOrder(context, wrong);
}

/** One that names no order, or another shop's, which must stay out of the books. */
async function moveUnmarked(context: Context): Promise<void> {
  const { world, checker } = context;
  const { account, currency, history, plan, random } = world;
  const orderId = anyOrder(context);
  // Books that have lost the move would never see such a payment again.
  if (!orderId || plan.restores) return;
  const unmarked = random.chance(0.7);
  const id = account.pay({ shop: "another", unmarked, orderId, amount: ORDER_AMOUNT, currency });
  history.record("customer", unmarked ? "payment without markers" : "payment to another shop", id);
  await move(context, id, orderId);
  if (!unmarked && checker.rows.payments.some((row) => row.id === id))
    history.fail(13, `${id} is another shop's, and is booked`);
}

async function recordCash(context: Context): Promise<void> {
  const { clock, random } = context.world;
  const orderId = anyOrder(context);
  if (!orderId) return;
  const wish = { kind: "record", orderId, amount: random.pick(SUMS), reference: random.uuid() } as const;
  await correct(context, "cash recorded", { ...wish, method: "cash" }, wishFor(context, wish), wish.reference);
  await clock.sleep(random.between(0, 5 * SECOND));
  const next = [voidEntry, refundEntry].filter(() => random.chance(0.4));
  await Promise.all(next.map((action) => action(context)));
}

async function voidEntry(context: Context): Promise<void> {
  const entry = context.world.random.pick(context.checker.rows.payments.filter(isManual));
  if (!entry) return;
  const wish = { kind: "void", paymentId: entry.id } as const;
  await correct(context, "cash voided", wish, wishFor(context, wish));
}

async function refundEntry(context: Context): Promise<void> {
  const { world, checker } = context;
  const entry = world.random.pick(checker.rows.payments.filter(isManual));
  const orderId = checker.rows.orders.find(({ seq }) => seq === entry?.order_seq)?.id;
  if (entry && orderId) await request(context, { orderId, paymentId: entry.id, amount: world.random.pick(SUMS) });
}

function accept(context: Context, orderId: string): Promise<void> {
  const wish = { kind: "accept", orderId } as const;
  return correct(context, "order accepted", wish, wishFor(context, wish));
}

async function acceptAny(context: Context): Promise<void> {
  const waiting = context.checker.rows.orders.filter(({ status }) => status === "underpaid" || status === "in_review");
  const orderId = context.world.random.pick(waiting)?.id ?? anyOrder(context);
  if (orderId) await accept(context, orderId);
}

/** The money may be going back just then. */
async function acceptShortPayment(context: Context): Promise<void> {
  const { account, clock, currency, history, random } = context.world;
  const orderId = nextOrderId(context);
  await createOrder(context, orderId);
  const amount = random.pick([ORDER_AMOUNT / 2, ORDER_AMOUNT - 900]);
  const id = account.pay({ shop: SHOP, orderId, amount, currency });
  history.record("customer", "payment of the wrong sum", `${id} of ${amount} for ${orderId}`);
  await clock.sleep(random.between(SECOND, 6 * SECOND));
  if (random.chance(0.4)) {
    refundInDashboard(context, account.truth(id), amount);
    await clock.sleep(random.between(0, SECOND));
  }
  await accept(context, orderId);
}

async function createForPayment(context: Context): Promise<void> {
  const { account, clock, currency, history, random } = context.world;
  const orderId = nextOrderId(context);
  history.record("customer", "payment", account.pay({ shop: SHOP, orderId, amount: ORDER_AMOUNT, currency }));
  await clock.sleep(random.between(0, 5 * SECOND));
  requestOrder(context, orderId);
  const correction = { kind: "create", orderId, amount: ORDER_AMOUNT, currency, customer: CUSTOMER } as const;
  await correct(context, "order created by hand", correction, (_, send) => send());
}

async function repriceAny(context: Context): Promise<void> {
  const orderId = anyOrder(context) ?? "";
  const terms = context.checker.providerState.requestedOrders.get(orderId);
  if (!terms) return;
  const amount = context.world.random.pick(PRICES);
  const correction = { kind: "reprice", orderId, amount } as const;
  await correct(context, "order repriced by hand", correction, (_, send) => terms.price.change(amount, send));
}

async function cancelAny(context: Context): Promise<void> {
  const orderId = anyOrder(context) ?? "";
  const terms = context.checker.providerState.requestedOrders.get(orderId);
  if (!terms) return;
  await correct(context, "order cancelled by hand", { kind: "cancel", orderId }, (_, send) =>
    terms.cancelled.change(true, send),
  );
}

async function syncAny(context: Context): Promise<void> {
  const orderId = anyOrder(context);
  if (orderId) await correct(context, "order synced by hand", { kind: "sync", orderId }, (_, send) => send());
}

/** A chargeback's reminder falls due now, in a moment or in the calm, and staff may answer first. */
async function faceDeadline({ world, checker }: Context): Promise<void> {
  const { account, clock, history, random } = world;
  const untouched = checker.providerState
    .captured()
    .filter(({ refunds, disputes = [] }) => refunds.length + disputes.length === 0);
  const payment = random.pick(untouched.filter(({ status, underReview }) => status === "succeeded" && !underReview));
  if (!payment || !account.openChargeback || !account.moveDisputeDeadline) return;
  const id = account.openChargeback(payment.id);
  account.moveDisputeDeadline(id, clock.now + random.pick([72, 24]) * HOUR + random.pick([0, 20, 300, 300]) * SECOND);
  history.record("bank", "dispute opened", `${id} of ${payment.id}, with a near deadline`);
  await clock.sleep(random.between(0, 30 * SECOND));
  if (random.chance(0.3)) account.answerDispute?.(id);
}
