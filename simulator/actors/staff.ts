import type { CreateRefundResult } from "../../src/refunds/service.js";
import type { Member, RefundRequest } from "../checker/refund-calls.js";
import { total } from "../checker/table-rows.js";
import { SECOND } from "../world/clock.js";
import { changeRights, raiseOwnRights, revoke } from "./admins.js";
import { type Context, ORDER_AMOUNT } from "./context.js";

const AMOUNTS = [1000, 1500, 2500, 4000, ORDER_AMOUNT] as const;

export async function requestRefund(context: Context, requester?: Member): Promise<void> {
  const { world, checker } = context;
  const payment = world.random.pick(checker.providerState.captured());
  if (!payment) return;
  const orderId = checker.providerState.orderOf(payment) ?? "";
  await request(context, { orderId, paymentId: payment.id, amount: world.random.pick(AMOUNTS) }, requester);
}

/** Three refunds of one payment at the same moment. The last two share a read, and together pass the limit of one. */
export async function refundTogether(context: Context): Promise<void> {
  const { world, checker } = context;
  const payment = world.random.pick(checker.providerState.captured());
  if (!payment) return;
  const original = { orderId: checker.providerState.orderOf(payment) ?? "", paymentId: payment.id, amount: 600 };
  for (const name of ["fay", "sam", "flo"]) {
    const member = checker.calls.team.find((one) => one.name === name);
    void request(context, original, member);
    await world.clock.sleep(15);
  }
}

/** Staff make up for a refund that has failed, or refund something else of its payment. */
export async function followFailedRefund(context: Context): Promise<void> {
  const { world, checker } = context;
  const { history, random } = world;
  const failed = random.pick(checker.rows.refunds.filter(({ status }) => status === "failed"));
  const orderId = checker.rows.orders.find(({ seq }) => seq === failed?.order_seq)?.id;
  if (!failed || !orderId) return;
  const replaces = random.chance(0.5) ? failed.id : undefined;
  if (replaces) history.count("failed refund replaced");
  const amount = random.pick([failed.amount, failed.amount + 500]);
  await request(context, { orderId, paymentId: failed.payment_id, amount, ...(replaces && { replaces }) });
}

/** The admin gets herself more rights if she can, and uses whatever she got. */
export async function refundWithSecondKey(context: Context): Promise<void> {
  const key = await raiseOwnRights(context);
  if (key) await requestRefund(context, key);
}

/** Asks for a refund as a careful client does: with the same key, until there is an answer. */
export async function request(context: Context, original: RefundRequest, chosen?: Member): Promise<void> {
  const { world, cluster, checker } = context;
  const { clock, history, plan, random } = world;
  const requester = chosen ?? random.pick(checker.calls.team);
  if (!requester) return;
  const key = `key-${checker.calls.requestsByKey.size + 1}`;
  checker.calls.requestsByKey.set(key, {
    wanted: original,
    amounts: new Set([original.amount]),
    requester,
    approvers: new Map(),
  });
  history.record(
    requester.name,
    "refund requested",
    `${key}: ${original.amount} of ${original.paymentId}${original.replaces ? `, for ${original.replaces}` : ""}`,
  );
  const send = () => cluster.ask((till) => till.refunds.create(original, key, requester.id));
  const repeat = () => {
    history.record(requester.name, "refund request repeated", key);
    return send();
  };
  if (random.chance(0.15)) void repeat();
  if (random.chance(0.12)) clock.after(random.between(0, 600), () => void revoke(context, requester));
  if (plan.theme === "rights" && random.chance(0.5))
    clock.after(random.between(0, random.pick([600, 10 * SECOND])), () => void changeRights(context, requester));
  let answer = await send();
  for (let tries = 1; !answer && tries < 3; tries++) answer = await clock.sleep(3 * SECOND).then(repeat);
  if (answer) await takeAnswer(context, key, original.amount, answer);
}

/** A request comes again after a restore, as it was or for another amount. */
export async function repeatRequest(context: Context, key: string): Promise<void> {
  const { world, cluster, checker } = context;
  const { history, random } = world;
  const original = checker.calls.requestsByKey.get(key);
  if (!original) return;
  const { wanted, requester } = original;
  // Against a lost call that has yet to arrive, another amount ends as a mismatch for a person.
  while (original.amounts.size > 1 && checker.calls.mayYetBeMade(key)) await world.clock.sleep(10 * SECOND);
  // Without its tag, only its amount can tell a lost refund from one that was made in the dashboard.
  const isUntraceable = history.counts["refunds lose their tags"] && checker.calls.isLost(key);
  const differs = random.chance(0.2) && !checker.calls.mayYetBeMade(key) && !isUntraceable;
  const amount = differs ? wanted.amount - 100 : wanted.amount;
  original.amounts.add(amount);
  if (amount !== wanted.amount) history.record(requester.name, "another amount under an old key", `${key}: ${amount}`);
  else
    history.record(
      requester.name,
      checker.calls.isLost(key) ? "lost refund asked for again" : "refund request repeated",
      key,
    );
  const answer = await cluster.insist((till) => till.refunds.create({ ...wanted, amount }, key, requester.id));
  await takeAnswer(context, key, amount, answer);
}

async function takeAnswer(context: Context, key: string, amount: number, answer: CreateRefundResult): Promise<void> {
  const { world, checker } = context;
  world.history.note("shop", `${key} → ${answer.ok ? `${answer.refund.id} ${answer.refund.status}` : answer.code}`);
  if (!answer.ok) return;
  checker.calls.acknowledged(key, amount, answer.refund);
  if (answer.refund.status === "awaiting_approval") await decide(context, answer.refund.id);
}

/** Anybody may try to approve, the requester included. */
export async function decide(context: Context, refundId: string): Promise<void> {
  const { world, cluster, checker } = context;
  const { clock, history, random } = world;
  for (let tries = 0; tries < 2; tries++) {
    await clock.sleep(random.between(0, 12 * SECOND));
    const member = random.pick(checker.calls.team);
    if (!member) return;
    const { code } = checker.rows.refunds.find(({ id }) => id === refundId) ?? {};
    if (isShownAsRepeat(context, refundId)) {
      history.count("repeat cancelled by a person");
      return cancelRefund(context, refundId);
    }
    if (code === "restored" && random.chance(0.3)) return cancelRefund(context, refundId);
    checker.calls.originalRequestOf(refundId)?.approvers.set(member, clock.step);
    if (random.chance(0.15)) clock.after(random.between(0, 600), () => void revoke(context, member));
    const answer = await cluster.ask((till) => till.refunds.approve(refundId, member.id));
    if (answer?.ok) return history.record(member.name, "refund approved", refundId);
  }
}

/** Staff can tell which of the provider's refunds was made for the same request, but only among those they are shown. */
function isShownAsRepeat({ checker }: Context, refundId: string): boolean {
  const request = checker.rows.refund_requests.find(({ refund_id }) => refund_id === refundId);
  const shown = JSON.parse(request?.lookalikes ?? "[]") as string[];
  return checker.calls.madeUnder(checker.calls.keyOf(refundId)).some(({ id }) => shown.includes(id));
}

export async function cancelRefund({ world, cluster, checker }: Context, chosen?: string): Promise<void> {
  const id = chosen ?? world.random.pick(checker.rows.refunds.filter(({ provider_id }) => provider_id === null))?.id;
  if (id && (await cluster.ask((till) => till.refunds.cancel(id)))?.ok)
    world.history.record("admin", "refund cancelled", id);
}

/** Tries to give up every unknown refund, whether or not that is safe yet. */
export async function abandonRefunds({ world, cluster, checker }: Context): Promise<void> {
  for (const { id } of checker.rows.refunds.filter(({ status }) => status === "unknown")) {
    if ((await cluster.ask((till) => till.refunds.abandon(id)))?.ok)
      world.history.record("admin", "refund abandoned", id);
  }
}

export function refundInDashboard(
  { world, checker }: Context,
  payment = world.random.pick(checker.providerState.captured()),
  most?: number,
): string | undefined {
  const { account, history, profile, random } = world;
  if (!payment) return undefined;
  const { captured, refunds, disputed } = payment;
  const left = captured - total(refunds, ({ status }) => status !== "failed");
  const wanted = most ?? random.pick(AMOUNTS);
  const { smallestRefund } = profile.subject;
  const amount = left - wanted < smallestRefund ? left : wanted;
  if (amount < smallestRefund || disputed > 0) return undefined;
  const id = account.refund(payment.id, amount);
  history.record("admin", "refund in the dashboard", `${id}: ${amount} of ${payment.id}`);
  return id;
}

export async function replayEvent({ world, cluster, checker }: Context): Promise<void> {
  const event = world.random.pick(checker.rows.events);
  if (!event) return;
  world.history.record("admin", "event replayed", event.id);
  checker.deliveries.replayed.add(event.id);
  await cluster.ask((till) => till.events.replay(world.source, event.id));
}

export async function startSweep({ world, cluster }: Context): Promise<void> {
  if (await cluster.ask((till) => till.reconcile.start())) world.history.record("admin", "sweep started");
}
