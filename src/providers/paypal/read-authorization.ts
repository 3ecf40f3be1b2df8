import type { ReadContext, Reading } from "../capabilities.js";
import type { Markers } from "../ownership.js";
import type { PayPalApi } from "./api-client.js";
import { holdIn, paymentOfHold, unitOfAuthorization } from "./authorizations.js";
import { ownerOf, pageIdIn } from "./ownership.js";
import { relatedId } from "./related-ids.js";
import type { Authorization } from "./schemas.js";

/** An authorization is a payment while it holds money, or if nothing was captured. After that it leads to its capture. */
export async function readAuthorization(
  api: PayPalApi,
  markers: Markers,
  authorization: Authorization,
  context: ReadContext,
): Promise<Reading> {
  const named = ownerOf(authorization, markers);
  if (named.kind === "foreign") return named;
  const unit = await unitOfAuthorization(api, authorization);
  const hold = holdIn(unit, authorization) ?? { first: authorization, latest: authorization, captures: [] };
  const payment = { ...paymentOfHold(hold, api.providerTime()), pageId: pageIdIn(unit?.reference_id) };
  const capture = hold.captures.at(-1);
  if (capture && payment.held === 0) return { kind: "alias", paymentId: capture.id };
  const lead = relatedId("authorization", payment.id);
  if (payment.id !== authorization.id) return { kind: "alias", paymentId: payment.id, lead };

  // A hold without markers cannot be booked by hand either, since its capture would not be known for this shop's.
  const owner = named.kind === "bare" && unit ? ownerOf(unit, markers) : named;
  const isBooked = context.orderId !== undefined && !context.unbooked;
  const orderId = owner.kind === "ours" ? owner.orderId : isBooked ? context.orderId : undefined;
  const hidesCapture = hold.latest.status.endsWith("CAPTURED") && !unit?.payments.captures.length;
  // Without its order it may be a reauthorization of a booked hold. A hidden capture may be booked too.
  if (orderId === undefined || (!isBooked && (!unit || hidesCapture))) return { kind: "foreign" };
  // The money is on its way, and the capture's own event or the sweep brings it.
  const state = hidesCapture ? ({ ...payment, status: "pending", held: 0 } as const) : payment;
  return { kind: "payment", orderId, mode: null, payment: state, refunds: [], disputes: [], leads: [lead] };
}
