import type { NewOrder } from "../../books/orders/service.js";
import type { Order } from "../../books/orders/view.js";
import type { Correction } from "../../corrections/schemas.js";
import { formatMoney } from "../../money/money.js";
import type { TimelineEntry } from "../../read-models/timeline/entry-schema.js";
import { type ApiFlags, type Call, callApi, type PageFlags, printList } from "../api-client.js";
import { type CorrectionFlags, correct } from "../correct.js";
import { EXIT_USAGE, Failure, Refused } from "../exit-errors.js";
import { columns, printData } from "../output.js";
import { describeOrder } from "../print-order.js";
import { readList, readObject } from "../read-input.js";

interface CheckoutFlags extends ApiFlags {
  source: string;
  successUrl: string;
  cancelUrl: string;
  amount?: number;
  items?: string;
  customerEmail?: string;
  capture?: string;
  providerOptions?: string;
  receipt?: string;
  shipping?: string;
}

const describeOrders = columns<Order>({
  ID: (order) => order.id,
  STATUS: (order) => order.status,
  AMOUNT: formatMoney,
  PAID: ({ totals, currency }) => formatMoney({ amount: totals.paid, currency }),
  CUSTOMER: (order) => order.customer,
  CREATED: (order) => order.createdAt,
});

interface ListFlags extends PageFlags {
  status?: string;
  customer?: string;
  partPayments?: true;
  search?: string;
}

export function list(flags: ListFlags): Promise<void> {
  const { status, customer, partPayments, search: q } = flags;
  return printList(flags, "orders", { status, customer, partPayments: partPayments?.toString(), q }, describeOrders);
}

export async function show(flags: ApiFlags, id: string): Promise<void> {
  printData(flags, await callApi<Order>(flags, { method: "GET", path: ["orders", id] }), describeOrder);
}

export function timeline(flags: PageFlags, id: string): Promise<void> {
  const describeEntries = columns<TimelineEntry>({
    AT: (entry) => entry.at,
    KIND: (entry) => entry.kind,
    WHAT: (entry) => wordsOf(entry).filter(Boolean).join(" "),
  });
  return printList(flags, ["orders", id, "timeline"], {}, describeEntries);
}

/** With a note or a dry run it is a correction, which finance may make. Without, it is the shop's own call. */
async function change(flags: CorrectionFlags, correction: Correction, call: Call): Promise<void> {
  if (isCorrection(flags)) return correct(flags, correction);
  const order = await callApi<Order>(flags, call).catch((error: unknown) => {
    if (!(error instanceof Refused && error.code === "forbidden")) throw error;
    throw new Failure(error.status, `${error.message} With the role finance, add --note.`);
  });
  printData(flags, order, describeOrder);
}

function isCorrection({ note, dryRun }: CorrectionFlags): boolean {
  return note !== undefined || dryRun === true;
}

export async function create(flags: CorrectionFlags & Omit<NewOrder, "id">, id: string): Promise<void> {
  const { amount, currency, customer, description, fulfilled, amountFrom, partPayments } = flags;
  if (amountFrom && isCorrection(flags)) {
    throw new Failure(EXIT_USAGE, "--amount-from is for a new sale, and goes with neither --note nor --dry-run.");
  }
  const terms = { amount, currency, customer, description, fulfilled, partPayments };
  const body = { id, ...terms, amountFrom };
  await change(flags, { kind: "create", orderId: id, ...terms }, { method: "POST", path: ["orders"], body });
}

export function update(flags: CorrectionFlags & { amount: number }, id: string): Promise<void> {
  const body = { amount: flags.amount };
  return change(flags, { kind: "reprice", orderId: id, ...body }, { method: "PATCH", path: ["orders", id], body });
}

export function cancel(flags: CorrectionFlags, id: string): Promise<void> {
  return change(flags, { kind: "cancel", orderId: id }, { method: "POST", path: ["orders", id, "cancel"] });
}

export function accept(flags: CorrectionFlags, orderId: string): Promise<void> {
  return correct(flags, { kind: "accept", orderId });
}

export async function checkout(flags: CheckoutFlags, id: string): Promise<void> {
  const { source, successUrl, cancelUrl, amount, customerEmail, capture } = flags;
  const files = {
    items: await readList(flags.items, "--items"),
    providerOptions: await readObject(flags.providerOptions, "--provider-options"),
    receipt: await readObject(flags.receipt, "--receipt"),
    shipping: await readObject(flags.shipping, "--shipping"),
  };
  const body = { source, successUrl, cancelUrl, amount, customerEmail, capture, ...files };
  const page = await callApi<{ url: string }>(flags, { method: "POST", path: ["orders", id, "checkout"], body });
  printData(flags, page, ({ url }) => [url]);
}

export async function sync(flags: CorrectionFlags & { source: string }, id: string, paymentId?: string): Promise<void> {
  if (paymentId === undefined && !isCorrection(flags)) {
    throw new Failure(EXIT_USAGE, "Name the payment, or give --note to read all of the order's payments.");
  }
  const body = paymentId === undefined ? {} : { source: flags.source, paymentId };
  await change(flags, { kind: "sync", orderId: id, ...body }, { method: "POST", path: ["orders", id, "sync"], body });
}

function wordsOf(entry: TimelineEntry): (string | null)[] {
  switch (entry.kind) {
    case "created":
      return [];
    case "delivery":
      return [entry.source, entry.type, entry.eventId, entry.verdict];
    case "read":
      return [entry.source, entry.paymentId, entry.outcome, entry.error];
    case "money":
      return [entry.movement, entry.direction, formatMoney(entry), entry.source, entry.reference];
    case "action":
      return [entry.action, entry.subject, "by", entry.actorName];
    case "refund_sent":
      return [entry.refundId, formatMoney(entry), "to", entry.source];
    case "notice":
      return [entry.type, entry.id];
    case "effect":
      return [entry.channel, entry.noticeType, entry.state, entry.error];
    case "case":
      return [entry.caseKind, `${entry.change}:`, entry.note ?? entry.summary];
  }
}
