import type { Member } from "../judge/refund-calls.js";
import { total } from "../judge/rows.js";
import { SECOND } from "../world/clock.js";
import { ORDER_AMOUNT, type Stage } from "./stage.js";

const TEAM = [
  { name: "fay", role: "finance", limit: null },
  { name: "flo", role: "finance", limit: null },
  { name: "sam", role: "support", limit: ORDER_AMOUNT / 4 },
] as const;
const AMOUNTS = [1000, 1500, 2500, 4000, ORDER_AMOUNT] as const;

export async function hire({ world, cluster, judge }: Stage): Promise<void> {
  for (const { name, role, limit } of TEAM) {
    const refundLimit =
      limit === null ? null : Object.fromEntries(world.profile.subject.currencies.map((code) => [code, limit]));
    const hired = await cluster.ask((till) => till.keys.create({ name, role, refundLimit }));
    if (!hired?.ok) throw new Error(`${name} could not be given a key`);
    judge.calls.team.push({ id: hired.member.id, name, limit: limit ?? Number.POSITIVE_INFINITY });
  }
}

/** Asks for a refund as a careful client does: with the same key, until there is an answer. */
export async function requestRefund(stage: Stage): Promise<void> {
  const { world, cluster, judge } = stage;
  const { clock, history, random } = world;
  const payment = random.pick(judge.truth.captured());
  const requester = random.pick(judge.calls.team);
  if (!payment || !requester) return;
  const wish = { orderId: judge.truth.orderOf(payment) ?? "", paymentId: payment.id, amount: random.pick(AMOUNTS) };
  const key = `key-${judge.calls.wishes.size + 1}`;
  judge.calls.wishes.set(key, { ...wish, requester, approvers: new Set() });
  history.tell(requester.name, "refund requested", `${key}: ${wish.amount} of ${payment.id}`);
  const send = () => cluster.ask((till) => till.refunds.create(wish, key, requester.id));
  const repeat = () => {
    history.tell(requester.name, "refund request repeated", key);
    return send();
  };
  if (random.chance(0.15)) void repeat();
  if (random.chance(0.12)) clock.after(random.between(0, 600), () => void revoke(stage, requester));
  let answer = await send();
  for (let tries = 1; !answer && tries < 3; tries++) answer = await clock.sleep(3 * SECOND).then(repeat);
  if (!answer) return;
  history.note(requester.name, `${key} → ${answer.ok ? `${answer.refund.id} ${answer.refund.status}` : answer.code}`);
  if (!answer.ok) return;
  judge.calls.acknowledged(key, answer.refund.id);
  if (answer.refund.status === "awaiting_approval") await decide(stage, key, answer.refund.id);
}

/** Anybody may try to approve, the requester included. */
async function decide(stage: Stage, key: string, refundId: string): Promise<void> {
  const { world, cluster, judge } = stage;
  const { clock, history, random } = world;
  for (let tries = 0; tries < 2; tries++) {
    await clock.sleep(random.between(0, 12 * SECOND));
    const member = random.pick(judge.calls.team);
    if (!member) return;
    judge.calls.wishes.get(key)?.approvers.add(member);
    if (random.chance(0.15)) clock.after(random.between(0, 600), () => void revoke(stage, member));
    const answer = await cluster.ask((till) => till.refunds.approve(refundId, member.id));
    if (answer?.ok) return history.tell(member.name, "refund approved", refundId);
  }
}

async function revoke({ world, cluster, judge }: Stage, member: Member): Promise<void> {
  if (!(await cluster.ask((till) => till.keys.revoke(member.id)))?.ok) return;
  world.history.tell("admin", "rights revoked", member.name);
  judge.calls.revoked(member);
}

export async function cancelRefund({ world, cluster, judge }: Stage): Promise<void> {
  const refund = world.random.pick(judge.rows.refunds.filter(({ provider_id }) => provider_id === null));
  if (refund && (await cluster.ask((till) => till.refunds.cancel(refund.id)))?.ok) {
    world.history.tell("admin", "refund cancelled", refund.id);
  }
}

/** Tries to give up every unknown refund, whether or not that is safe yet. */
export async function abandonRefunds({ world, cluster, judge }: Stage): Promise<void> {
  for (const { id } of judge.rows.refunds.filter(({ status }) => status === "unknown")) {
    if ((await cluster.ask((till) => till.refunds.abandon(id)))?.ok)
      world.history.tell("admin", "refund abandoned", id);
  }
}

export function refundInDashboard(
  { world, judge }: Stage,
  payment = world.random.pick(judge.truth.captured()),
  most?: number,
): void {
  const { account, history, profile, random } = world;
  if (!payment) return;
  const { captured, refunds, disputed } = payment;
  const left = captured - total(refunds, ({ status }) => status !== "failed");
  const wanted = most ?? random.pick(AMOUNTS);
  const { smallestRefund } = profile.subject;
  const amount = left - wanted < smallestRefund ? left : wanted;
  if (amount < smallestRefund || disputed > 0) return;
  history.tell("admin", "refund in the dashboard", `${account.refund(payment.id, amount)}: ${amount} of ${payment.id}`);
}

export async function cancelOrder({ world, cluster, judge }: Stage): Promise<void> {
  const id = world.random.pick(judge.truth.orderIds);
  if (id && (await cluster.ask((till) => till.orders.cancel(id)))?.ok)
    world.history.tell("shop", "order cancelled", id);
}

export async function replayEvent({ world, cluster, judge }: Stage): Promise<void> {
  const event = world.random.pick(judge.rows.events);
  if (!event) return;
  world.history.tell("admin", "event replayed", event.id);
  judge.deliveries.replayed.add(event.id);
  await cluster.ask((till) => till.events.replay(world.source, event.id));
}

export async function startSweep({ world, cluster }: Stage): Promise<void> {
  if (await cluster.ask((till) => till.reconcile.start())) world.history.tell("admin", "sweep started");
}
