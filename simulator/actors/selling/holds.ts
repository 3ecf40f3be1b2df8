import type { HoldRequest } from "../../checker/holds.js";
import { DAY, HOUR, SECOND } from "../../world/clock.js";
import { SHOP, type World } from "../../world/world.js";
import { askForPage, payAt } from "../checkout-pages.js";
import { asRefusal, type Context, ORDER_AMOUNT } from "../context.js";
import { createOrder, nextOrderId } from "../shop.js";
import { drawBasket } from "./baskets.js";
import { shipGoods } from "./closing-receipts.js";

interface Hold {
  id: string;
  orderId: string;
  amount: number;
}
type Ending = (context: Context, hold: Hold) => unknown;

const captureAll: Ending = (context, hold) =>
  ask(context, hold, "capture", context.world.sales.pick([undefined, hold.amount]));
const captureLess: Ending = (context, hold) =>
  ask(context, hold, "capture", hold.amount - context.world.sales.pick([700, 1300, 2100]));
const captureTooMuch: Ending = (context, hold) => ask(context, hold, "capture", hold.amount + 1);
const release: Ending = (context, hold) => ask(context, hold, "release");

const endInDashboard: Ending = ({ world, checker }, { id, amount }) => {
  const { account, history, sales } = world;
  if (account.truth(id).held === 0) return;
  checker.holds.endedInDashboard.add(id);
  history.record("admin", "hold ended in the dashboard", id);
  if (sales.chance(0.7)) account.captureHold?.(id, sales.pick([amount, amount - 900]));
  else account.releaseHold?.(id);
};

const ENDINGS = [
  captureAll,
  captureAll,
  captureLess,
  captureLess,
  captureLess,
  release,
  captureTooMuch,
  endInDashboard,
];

/** A buyer's money is held. The shop leaves it so, ends the hold, or tries to end it in two ways at about one time. */
export async function sellOnHold(context: Context): Promise<void> {
  const { clock, sales } = context.world;
  const orderId = nextOrderId(context);
  await createOrder(context, orderId, { inParts: sales.chance(0.12) });
  const amount = sales.chance(0.2) ? ORDER_AMOUNT / 2 : ORDER_AMOUNT;
  const id =
    (sales.chance(0.6) && (await holdAtPage(context, orderId, amount))) || holdDirectly(context, orderId, amount);
  if (id === undefined) return;
  await clock.sleep(sales.between(0, sales.pick([SECOND, 15 * SECOND])));
  const endings = Array.from({ length: sales.pick([0, 1, 1, 1, 1, 2, 2, 2]) }, async (_, index) => {
    await clock.sleep(index * sales.between(0, sales.pick([300, 10 * SECOND])));
    await sales.pick(ENDINGS)?.(context, { id, orderId, amount });
  });
  await Promise.all(endings);
  if (context.world.account.truth(id).captured > 0) await shipGoods(context, orderId);
}

function holdDirectly({ world }: Context, orderId: string, amount: number): string | undefined {
  const id = world.account.hold?.({ shop: SHOP, orderId, amount, currency: world.currency });
  world.history.record("customer", "payment held", `${id} of ${amount} for ${orderId}`);
  return id;
}

async function holdAtPage(context: Context, orderId: string, amount: number): Promise<string | undefined> {
  const { account, clock, history } = context.world;
  const page = await askForPage(context, orderId, { capture: "manual", amount, ...drawBasket(context.world, amount) });
  if (!page) return undefined;
  history.count("page for a hold");
  await payAt(context, page);
  // Where the buyer only approves, tillbook has yet to take the hold.
  for (let looks = 0; page.inUse && looks < 5; looks++) {
    const id = account.pages?.().find(({ url }) => url === page.url)?.paymentId;
    if (id && account.truth(id).captured > 0) history.fail(14, `${page.url} was to hold ${id}, and has captured it`);
    if (id) return id;
    await clock.sleep(3 * SECOND);
  }
  return undefined;
}

/** Asks as a careful client does: with the same key, until the request is stored or refused for good. */
async function ask(context: Context, hold: Hold, kind: HoldRequest["kind"], amount?: number): Promise<void> {
  const { world, cluster } = context;
  const { clock, history, sales } = world;
  const request = context.checker.holds.asked({ kind, paymentId: hold.id, held: hold.amount, amount });
  const point = (amount ?? hold.amount) < hold.amount ? "smaller capture asked for" : (`${kind} asked for` as const);
  history.record("shop", point, `${request.key}: ${amount ?? "all"} of ${hold.id}`);
  const twin = sales.chance(0.15) && send(context, request);
  for (let tries = 0; tries < 4; tries++) {
    if (tries > 0) history.record("shop", "operation repeated", request.key);
    const outcome = await send(context, request);
    if (outcome !== undefined && outcome !== "not_found") break;
    if (outcome)
      await cluster.ask((till) => till.orders.sync(hold.orderId, { source: world.source, paymentId: hold.id }));
    else await clock.sleep(4 * SECOND);
  }
  await twin;
}

/** A request comes again after a restore. */
export async function repeatHoldRequest(context: Context, request: HoldRequest): Promise<void> {
  context.world.history.record("shop", "operation repeated", request.key);
  while ((await send(context, request)) === undefined)
    await context.world.clock.sleep(context.cluster.darkFor + 5 * SECOND);
}

/** Returns "ok" or the refusal's code, if an answer comes. */
async function send({ world, cluster, checker }: Context, request: HoldRequest): Promise<string | undefined> {
  const { key: idempotencyKey, kind, paymentId, amount } = request;
  const checkAnswer = checker.holds.sent(request);
  const answer = await cluster.ask(({ payments }) =>
    (kind === "capture"
      ? payments.capture(world.source, paymentId, { amount, idempotencyKey })
      : payments.release(world.source, paymentId, { idempotencyKey })
    ).catch(asRefusal),
  );
  if (!answer) return undefined;
  if (answer.ok) world.history.note("shop", `${idempotencyKey} → ok`);
  else world.history.record("shop", "operation refused", `${idempotencyKey} → ${answer.detail}`);
  checkAnswer(answer.ok);
  return answer.ok ? "ok" : answer.code;
}

export function releaseIfHeld({ account }: World, paymentId: string): void {
  if (account.truth(paymentId).held > 0) account.releaseHold?.(paymentId);
}

/** Nobody ends the first hold that is left. Its days of hourly jobs are costly, so only some histories wait for them. */
export async function letHoldsLapse({ world, checker }: Context): Promise<void> {
  const { account, clock, history, plan, sales } = world;
  const booked = checker.rows.payments.filter(({ status }) => status === "authorized");
  const { id, heldUntil = 0 } = booked.map((row) => account.truth(row.id)).find(({ held }) => held > 0) ?? {};
  const wait = heldUntil - clock.now;
  if (!id || wait < DAY || plan.sweepEvery < DAY || !sales.chance((2 * DAY) / wait)) return;
  await clock.sleep(wait - HOUR);
  checker.holds.checkWarned(checker.rows, id);
  await clock.sleep(HOUR);
  if (account.truth(id).held > 0) account.lapseHold?.(id);
  history.record("provider", "hold lapsed", id);
}
