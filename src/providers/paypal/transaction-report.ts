import * as z from "zod";
import { DAY, HOUR, rfc3339, SECOND } from "../../base/time.js";
import type { PayPalApi } from "./api-client.js";
import { amountSchema, paypalIdSchema, type Refund, timestampSchema, unsigned } from "./schemas.js";

// The transaction report lags by hours, but it is PayPal's only list of payments and refunds.

export const REPORT_LAG = 3 * HOUR;
export const AUTHORIZATION_CODE = "T1300";
export const REFUND_CODE = "T1107";
export const REVERSAL_CODE = "T1106";
const MAX_SPAN = 31 * DAY;
const KEPT_FOR = (3 * 365 - 1) * DAY;

const rowSchema = z.object({
  transaction_id: paypalIdSchema,
  /** The capture that a refund or a reversal belongs to. */
  paypal_reference_id: paypalIdSchema.nullish().catch(null),
  transaction_event_code: z.string(),
  transaction_initiation_date: timestampSchema,
  transaction_status: z.string(),
  transaction_amount: amountSchema,
  fee_amount: amountSchema.nullish(),
  custom_field: z.string().nullish(),
  invoice_id: z.string().nullish(),
});
export type Row = z.infer<typeof rowSchema>;

const pageSchema = z.object({
  transaction_details: z.array(z.object({ transaction_info: z.unknown() })).default([]),
  total_pages: z.int().min(0),
  /** The end that was asked for, or the latest time that PayPal can serve. */
  end_date: timestampSchema.nullish(),
  last_refreshed_datetime: timestampSchema.nullish(),
});

/** A page of the slice from `from` to `until`. The whole listing ends at `to`. */
export interface ReportPosition {
  from: number;
  until: number;
  to: number;
  page: number;
}

export interface ReportPage {
  /** Null stands for a row that is not understood. */
  rows: (Row | null)[];
  /** The report is complete up to this time. Null if PayPal did not say. */
  caughtUpTo: number | null;
  /** PayPal has no data for the slice's start, either because it lags or because the account is younger. */
  unavailable?: boolean;
  next: ReportPosition | null;
}

export function firstPosition(api: PayPalApi, earliest: number, to: number): ReportPosition {
  const from = Math.min(to, Math.max(earliest, api.providerTime() - KEPT_FOR));
  return { from, until: Math.min(to, from + MAX_SPAN), to, page: 1 };
}

export async function readReport(api: PayPalApi, position: ReportPosition, code?: string): Promise<ReportPage> {
  const { from, until, to, page } = position;
  const nextSlice = until < to ? firstPosition(api, until, to) : null;
  try {
    const answer = await api.get(pageSchema, "/v1/reporting/transactions", {
      start_date: inSeconds(from),
      end_date: inSeconds(until),
      ...(code ? { transaction_type: code } : {}),
      // Without this, pending transactions are left out.
      balance_affecting_records_only: "N",
      page_size: "500",
      page: String(page),
    });
    const { end_date: end, last_refreshed_datetime: refreshed } = answer;
    const reach = Math.min(refreshed ?? Infinity, end && end < until - SECOND ? end : Infinity);
    return {
      rows: answer.transaction_details.map(
        ({ transaction_info }) => rowSchema.safeParse(transaction_info).data ?? null,
      ),
      caughtUpTo: reach < Infinity ? Math.min(reach, api.providerTime() - REPORT_LAG) : null,
      next: page < answer.total_pages ? { ...position, page: page + 1 } : nextSlice,
    };
  } catch (error) {
    if (api.rest.refused(error, 404)) return { rows: [], caughtUpTo: null, unavailable: true, next: nextSlice };
    if (!api.rest.refused(error, 400) || error.error.code !== "RESULTSET_TOO_LARGE" || until - from < 2 * SECOND) {
      throw error;
    }
    return { rows: [], caughtUpTo: null, next: { from, until: Math.floor((from + until) / 2), to, page: 1 } };
  }
}

export function inSeconds(time: number): string {
  return `${rfc3339(time).slice(0, 19)}Z`;
}

/** A row's status in the terms of the Payments API. `V` is a success that was reversed later. */
export function statusOf({ transaction_status: status }: Row): string {
  return status === "S" || status === "V" ? "COMPLETED" : status === "D" ? "FAILED" : "PENDING";
}

export function refundIn(row: Row): Refund {
  return {
    id: row.transaction_id,
    status: statusOf(row),
    // Here a minus marks every debit, and not only a reversal.
    amount: unsigned(row.transaction_amount),
    custom_id: row.custom_field,
    create_time: row.transaction_initiation_date,
    links: [],
  };
}
