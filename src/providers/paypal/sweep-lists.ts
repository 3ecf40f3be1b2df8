import * as z from "zod";
import { DAY, rfc3339 } from "../../base/time.js";
import type { Sighting, SweepList } from "../capabilities.js";
import { orUnclear, understood } from "../errors.js";
import type { Markers } from "../ownership.js";
import { EVENTS_PATH, nextQuery, type PayPalApi, queryOf } from "./api-client.js";
import { paymentOfHold } from "./authorizations.js";
import { absoluteMoneyOf, holdReason, paymentOf, refundOf } from "./normalize.js";
import { ownerOf } from "./ownership.js";
import { actionOf, envelopeSchema, objectKindOf } from "./parse-webhook.js";
import { listDisputes } from "./read-disputes.js";
import { relatedId } from "./related-ids.js";
import { authorizationSchema, captureSchema, linksSchema, refundSchema, timestampSchema } from "./schemas.js";
import {
  AUTHORIZATION_CODE,
  firstPosition,
  inSeconds,
  REFUND_CODE,
  REPORT_LAG,
  REVERSAL_CODE,
  type ReportPosition,
  type Row,
  readReport,
  refundIn,
  statusOf,
} from "./transaction-report.js";

// These are a day less than PayPal allows, in case the clocks differ.
const EVENTS_KEPT_FOR = 29 * DAY;
const DISPUTES_LISTED_FOR = 179 * DAY;

const eventsSchema = z.object({ events: z.array(z.unknown()), links: linksSchema });
const listedEventSchema = envelopeSchema.extend({ create_time: timestampSchema });

interface ReportCursor extends ReportPosition {
  /** The earliest time up to which any page so far has said that the report is complete. */
  reach?: number;
  /** The start of the period for which PayPal has no data. */
  gapFrom?: number;
}

function earliest(...times: (number | null | undefined)[]): number | undefined {
  const known = times.filter((time) => typeof time === "number");
  return known.length > 0 ? Math.min(...known) : undefined;
}

export function sweepLists(api: PayPalApi, markers: Markers): SweepList[] {
  const events: SweepList = {
    name: "events",
    always: true,
    async page({ from, to }, cursor) {
      const end = to ?? api.providerTime();
      const start = Math.min(end, Math.max(from, api.providerTime() - EVENTS_KEPT_FOR));
      const first = { start_time: inSeconds(start), end_time: inSeconds(end), page_size: "100" };
      const page = await api.get(eventsSchema, EVENTS_PATH, cursor === null ? first : queryOf(cursor));
      return {
        sightings: page.events.flatMap((item) => entriesOfEvent(item, markers)),
        next: nextQuery(page.links, cursor),
      };
    },
  };
  const transactions: SweepList = {
    name: "transactions",
    always: false,
    lag: REPORT_LAG,
    async page({ from, to }, cursor) {
      const at: ReportCursor =
        cursor === null ? firstPosition(api, from, to ?? api.providerTime()) : JSON.parse(cursor);
      const { rows, next, caughtUpTo, unavailable } = await readReport(api, at);
      const reach = earliest(at.reach, caughtUpTo);
      // Data after a gap shows that the report is not late there. The account did not exist yet.
      const gapFrom = unavailable ? (at.gapFrom ?? at.from) : undefined;
      const sightings = rows.reverse().flatMap((row) => (row ? entriesOfRow(row, markers) : []));
      if (!next) return { sightings, next, wholeUntil: earliest(reach, gapFrom) };
      return { sightings, next: JSON.stringify({ ...next, reach, gapFrom } satisfies ReportCursor) };
    },
  };
  const disputes: SweepList = {
    name: "disputes",
    always: false,
    async page({ from }, cursor) {
      const filter = { update_time_after: rfc3339(Math.max(from, api.providerTime() - DISPUTES_LISTED_FOR)) };
      const { ids, next } = await listDisputes(api, filter, cursor);
      return {
        sightings: ids.map((id) => ({ reference: relatedId("dispute", id), shows: { kind: "unclear" } })),
        next,
      };
    },
  };
  return [events, transactions, disputes];
}

function entriesOfEvent(item: unknown, markers: Markers): Sighting[] {
  const event = listedEventSchema.safeParse(item).data;
  const hint = event && actionOf(event, markers);
  if (!event || hint?.kind !== "hint") return [];
  const { reference, orderId, lead } = hint;
  const objectKind = objectKindOf(event);
  const shows = orUnclear(() => {
    if (objectKind === "capture") {
      const capture = understood(captureSchema, event.resource);
      // A hold does not change the payment's state, but it must still cause a read.
      return holdReason(capture) ? { kind: "unclear" } : { kind: "payment", payment: paymentOf(capture) };
    }
    if (objectKind === "authorization") {
      const first = understood(authorizationSchema, event.resource);
      return { kind: "payment", payment: paymentOfHold({ first, latest: first, captures: [] }, event.create_time) };
    }
    if (objectKind !== "refund") return { kind: "unclear" };
    return { kind: "refund", refund: refundOf(understood(refundSchema, event.resource), reference) };
  });
  // An approval that the return page handled leaves no trace under its id, so it is no sign of a lost webhook.
  const webhookEvent = objectKind === "order" ? undefined : { id: event.id, at: event.create_time };
  return [{ reference, orderId, lead, event: webhookEvent, shows }];
}

function entriesOfRow(row: Row, markers: Markers): Sighting[] {
  const { transaction_id: id, transaction_event_code: code, paypal_reference_id: captureId, fee_amount: fee } = row;
  const owner = ownerOf({ custom_id: row.custom_field, invoice_id: row.invoice_id }, markers);
  if (owner.kind === "foreign") return [];
  const orderId = owner.kind === "ours" ? owner.orderId : null;
  const debit = row.transaction_amount.value.startsWith("-");
  if (code.startsWith("T00") && !debit) {
    const status = statusOf(row);
    const capture = { id, status, amount: row.transaction_amount, create_time: row.transaction_initiation_date };
    const shown = [orUnclear(() => ({ kind: "payment", payment: paymentOf(capture) }))];
    if (fee && status === "COMPLETED")
      shown.push(orUnclear(() => ({ kind: "fee", fee: absoluteMoneyOf(fee, "the fee") })));
    return shown.map((shows) => ({ reference: id, orderId, shows }));
  }
  if (code === AUTHORIZATION_CODE && !debit)
    return [{ reference: id, orderId, lead: relatedId("authorization", id), shows: { kind: "unclear" } }];
  if (!captureId || !debit) return [];
  if (code === REFUND_CODE) {
    const shows = orUnclear(() => ({ kind: "refund", refund: refundOf(refundIn(row), captureId) }));
    return [{ reference: captureId, orderId, lead: relatedId("refund", id), shows }];
  }
  // T1201 is a chargeback.
  if (code !== REVERSAL_CODE && code !== "T1201") return [];
  return [{ reference: captureId, orderId, lead: relatedId("reversal", id), shows: { kind: "unclear" } }];
}
