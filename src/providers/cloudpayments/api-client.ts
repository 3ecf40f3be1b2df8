import * as z from "zod";
import type { Host } from "../../base/host.js";
import type { Mode } from "../../base/input.js";
import { HOUR, rfc3339 } from "../../base/time.js";
import { Unreachable } from "../../http/outbound.js";
import { ApiClient } from "../base-api-client.js";
import type { Declined } from "../capabilities.js";
import { exactJson, keepingNumbers } from "../decimal-amounts.js";
import { declined, Unreadable, understood } from "../errors.js";
import { basicAuthorization, ErrorAnswer, ErrorStatus, jsonIn } from "../rest-client.js";
import { type Transaction, transactionOf } from "./schemas.js";
import { Semaphore } from "./semaphore.js";

export const TRANSACTIONS = "/v2/payments/list";
export const PAGE_SIZE = 100;
export const MAX_PAGES_OF_ONE_SEARCH = 200;
/** For how long a repeated `X-Request-ID` gets the first result. */
export const KEY_LIFETIME = HOUR;
export const NOT_A_TRANSACTION: Declined = declined("not_a_transaction", "The payment's id is not CloudPayments'.");

/**
 * CloudPayments allows 30 concurrent calls, and 5 in test mode. Reads leave some free for writes, which never wait. A
 * refund must leave right after its last check, and one that gets a 429 is sent again under its key.
 */
const READS_AT_ONCE: Record<Mode, number> = { live: 8, test: 3 };

const envelopeSchema = z.object({ Success: z.boolean(), Message: z.string().nullish(), Model: z.unknown().optional() });
export type Envelope = z.infer<typeof envelopeSchema>;

const rowsSchema = z.array(z.record(z.string(), z.unknown()));
export type Row = z.infer<typeof rowsSchema>[number];

export interface Period {
  from: number;
  to: number;
}

interface Connection {
  baseUrl: string;
  publicId: string;
  apiSecret: string;
  mode: Mode;
  readsPerSecond: number;
}

export class CloudPaymentsApi extends ApiClient<Envelope> {
  private readonly authorization: string;
  private readonly readers: Semaphore;

  constructor(host: Host, { baseUrl, publicId, apiSecret, mode, readsPerSecond }: Connection) {
    super(host, { name: "CloudPayments", baseUrl, readsPerSecond, errorIn: () => undefined });
    this.authorization = basicAuthorization(publicId, apiSecret);
    this.readers = new Semaphore(READS_AT_ONCE[mode]);
  }

  /** A refusal comes as 200 with `Success: false`. It is returned, and not thrown. */
  async call(purpose: "read" | "write", path: string, params: object, key?: string): Promise<Envelope> {
    const headers: Record<string, string> = { authorization: this.authorization, "content-type": "application/json" };
    if (key !== undefined) headers["x-request-id"] = key;
    const request = { method: "POST", path, purpose, headers, body: exactJson(params) } as const;
    const exchange = () => this.rest.exchange(request);
    const answer = await (purpose === "read" ? this.readers.run(exchange) : exchange());
    const { status } = answer;
    if (status === 401) throw errorAnswer(status, { Success: false, Message: "wrong Public ID or API secret" });
    // Not `TurnedAway`: the docs give this answer no body, so it could as well be a proxy's.
    if (status === 429) throw new Unreachable("CloudPayments answered 429: too many calls at once");
    const envelope = envelopeSchema.safeParse(jsonIn(answer, keepingNumbers)).data;
    if (status === 200 && envelope) return envelope;
    if (envelope?.Success === false) throw errorAnswer(status, envelope);
    throw new ErrorStatus(status, `CloudPayments' address answered ${status} with something that makes no sense`);
  }

  /** The answer's `Model`, or null when there is no such thing. A declined transaction comes with `Success: false`. */
  async find(path: string, params: object): Promise<unknown> {
    const { Success, Message, Model } = await this.call("read", path, params);
    if (Model != null) return Model;
    if (!Success && /^not found\.?$/i.test(Message ?? "")) return null;
    throw new Unreadable(`CloudPayments gave nothing for ${path}: ${Message ?? "it does not say why"}`);
  }

  /** Lists are oldest first, and pages count from 1. A full page may have another after it. */
  async page(path: string, { from, to }: Period, number: number): Promise<Row[]> {
    const params = { CreatedDateGte: rfc3339(from), CreatedDateLte: rfc3339(to), PageNumber: number };
    return understood(rowsSchema, (await this.find(path, params)) ?? []);
  }

  /** Finds out in one call whether the period fits in this number of pages. */
  async fitsIn(pages: number, path: string, period: Period): Promise<boolean> {
    return (await this.page(path, period, pages)).length < PAGE_SIZE;
  }

  /** Reads every page of the period, and returns the rows that match. */
  async search(path: string, period: Period, wanted: (row: Row) => boolean): Promise<Row[]> {
    const found: Row[] = [];
    for (let number = 1; number <= MAX_PAGES_OF_ONE_SEARCH; number++) {
      const rows = await this.page(path, period, number);
      found.push(...rows.filter(wanted));
      if (rows.length < PAGE_SIZE) return found;
    }
    throw new Unreadable(`${path} has too much since ${rfc3339(period.from)} to search it for one payment`);
  }
}

function errorAnswer(status: number, envelope: Envelope): ErrorAnswer<Envelope> {
  return new ErrorAnswer(status, envelope, `CloudPayments answered ${status}: ${envelope.Message ?? "no reason"}`);
}

/** Runs a call that moves or asks for money. An error status that rejects the request outright is a refusal. */
export async function write(
  api: CloudPaymentsApi,
  path: string,
  params: object,
  key?: string,
): Promise<Envelope | Declined> {
  try {
    return await api.call("write", path, params, key);
  } catch (thrown) {
    if (!api.rest.refused(thrown, 400, 401, 403, 404) || thrown.error.Model != null) throw thrown;
    return declined(`http_${thrown.status}`, thrown.message);
  }
}

/** A refusal has a message but no code, so the message serves as the code. */
export function declinedOrThrow({ Message }: Envelope): Declined {
  if (!Message) throw new Unreachable("CloudPayments neither did it nor said why not");
  return declined(Message.slice(0, 200), `CloudPayments refused: ${Message}`);
}

export async function getTransaction(api: CloudPaymentsApi, id: string): Promise<Transaction | null> {
  const row = await api.find("/payments/get", { TransactionId: BigInt(id) });
  const transaction = row === null ? null : transactionOf(row);
  if (transaction && transaction.TransactionId !== id) {
    throw new Unreadable(`CloudPayments was asked for ${id}, and answered with another transaction`);
  }
  return transaction;
}

/** The newest payment or refund under an `InvoiceId`. This call does not show the earlier ones. */
export async function latestTransaction(api: CloudPaymentsApi, invoiceId: string): Promise<Transaction | null> {
  const row = await api.find("/v2/payments/find", { InvoiceId: invoiceId });
  return row === null ? null : transactionOf(row);
}
