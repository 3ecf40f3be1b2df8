import { randomUUID } from "node:crypto";
import type { RefundView } from "../../../refunds/view.js";
import { type ConsolePage, get, type Input, post, redirect, type View } from "../../page.js";
import { path, type Visit } from "../../visit.js";
import { problem } from "../problems.js";
import { confirmationView } from "./confirmation.js";
import { formView } from "./form.js";
import { type Filling, fillingOf, idempotencyKeyOf, type Refundable, readFilling } from "./reading.js";

// Both steps are plain addresses that hold the form's key. So a reload or the back button asks again with the same
// key, and every step starts by looking for the refund that this key has already made.

type Outcome = Promise<View | Response>;
type Step = (visit: Visit, filling: Filling, refundable: Refundable, by: string) => Outcome;

function step(serve: Step) {
  return async (visit: Visit, { params, form, by }: Input<"id">): Outcome => {
    const { till, request, query } = visit;
    const order = await till.orders.get(params.id);
    if (!order) return problem(visit, "not_found");
    const filling = fillingOf(request.method === "POST" ? form : query);
    if (!filling) return redirect(visit, path`/orders/${order.id}/refund`, { key: randomUUID() });
    const payments = await till.refunds.payments(order.id);
    // Last, so that a double click's own refund, if the reads above saw it, is not taken for somebody else's.
    const made = await till.refunds.withKey(idempotencyKeyOf(filling));
    return made ? showMade(visit, made) : serve(visit, filling, { order, payments }, by);
  };
}

function showMade(visit: Visit, { id }: RefundView): Response {
  return redirect(visit, path`/refunds/${id}`, { done: "before" });
}

/** Also for a refusal that came about since the form was read: the review reads it again, and so finds the cause. */
function toReview(visit: Visit, filling: Filling, { order }: Refundable): Response {
  return redirect(visit, path`/orders/${order.id}/refund/confirm`, filling);
}

const fill: Step = async (visit, filling, refundable) => {
  const overtaken = filling.seen !== undefined && filling.seen !== String(refundable.order.refunds.length);
  return formView(visit, refundable, filling, overtaken ? { overtaken } : {});
};

const check: Step = async (visit, filling, refundable) => {
  const reading = readFilling(filling, refundable);
  if (!reading.ok) return formView(visit, refundable, filling, reading.mistakes);
  return toReview(visit, { ...filling, reason: reading.request.reason ?? undefined }, refundable);
};

const review: Step = async (visit, filling, refundable, by) => {
  const reading = readFilling(filling, refundable);
  if (!reading.ok) return formView(visit, refundable, filling, reading.mistakes);
  const preview = await visit.till.refunds.preview(reading.request, by);
  if (!preview.ok) return toReview(visit, filling, refundable);
  return confirmationView(visit, refundable.order, filling, { ...reading, ...preview });
};

const confirm: Step = async (visit, filling, refundable, by) => {
  const reading = readFilling(filling, refundable);
  if (!reading.ok) return formView(visit, refundable, filling, reading.mistakes);
  const result = await visit.till.refunds.create(reading.request, idempotencyKeyOf(filling), by);
  if (!result.ok) return toReview(visit, filling, refundable);
  return result.created ? redirect(visit, path`/refunds/${result.refund.id}`) : showMade(visit, result.refund);
};

export const requestPages: ConsolePage[] = [
  get("/orders/:id/refund", "refund", step(fill)),
  post("/orders/:id/refund", "refund", step(check)),
  get("/orders/:id/refund/confirm", "refund", step(review)),
  post("/orders/:id/refund/confirm", "refund", step(confirm)),
];
