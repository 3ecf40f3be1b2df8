import { randomUUID } from "node:crypto";
import type { Order } from "../../books/orders/view.js";
import { formatMoney } from "../../money/money.js";
import { currencySchema } from "../../money/schemas.js";
import type { Receipt } from "../../providers/capabilities.js";
import { type RefundView, refundSchema } from "../../refunds/refund-view.js";
import { type ApiFlags, callApi } from "../api-client.js";
import { confirm } from "../confirm.js";
import { EXIT_NO, EXIT_USAGE, Failure, Refused } from "../exit-errors.js";
import { keyHeader } from "../idempotency-key.js";
import { printStderr } from "../output.js";
import { printOutcome } from "../print-refund.js";
import { readObject } from "../read-input.js";

interface RefundFlags extends ApiFlags {
  amount: number;
  payment?: string;
  source?: string;
  currency?: string;
  reason?: string;
  replaces?: string;
  receipt?: string;
  key?: string;
  yes?: boolean;
}

export async function refund(flags: RefundFlags, orderId: string): Promise<void> {
  const { amount, key = randomUUID() } = flags;
  checkFlags(flags);
  const headers = keyHeader(key);
  const receipt = await readObject(flags.receipt, "--receipt");
  const order = await callApi<Order>(flags, { method: "GET", path: ["orders", orderId] });
  const currency = currencyOf(order, flags);
  const money = formatMoney({ amount, currency });
  // Whether that is enough is the server's to say: a repeat needs nothing to be left.
  printStderr(`Refund ${money} of order ${order.id}. ${whatIsLeft(order, currency)}`);
  if (!flags.yes) await confirm(`Send ${money} back?`, "Nothing was sent.");

  printStderr(`Idempotency key: ${key}`);
  const repeat = `To repeat it safely, run the same command with --key ${key}: one key makes at most one refund.`;
  const made = await send(flags, orderId, headers, receipt).catch((error: unknown) => {
    if (error instanceof Failure && !(error instanceof Refused)) {
      printStderr("The answer was lost, so the refund may have been made. Do not refund again.", repeat);
    }
    throw error;
  });
  printOutcome(flags, made);
  if (made.status === "unknown") printStderr("The outcome is unknown. Do not refund again.", repeat);
}

/** The body holds only what the flags say, so that the same command is always the same request. */
async function send(
  flags: RefundFlags,
  orderId: string,
  headers: Record<string, string>,
  receipt?: Receipt,
): Promise<RefundView> {
  const { amount, currency, payment: paymentId, source, reason, replaces } = flags;
  const body = { orderId, amount, currency, paymentId, source, reason, replaces, receipt };
  const answer = await callApi<RefundView>(flags, { method: "POST", path: ["refunds"], headers, body });
  if (!refundSchema.safeParse(answer).success) throw new Failure(EXIT_NO, "The server's answer is not a refund.");
  return answer;
}

function checkFlags({ amount, currency }: RefundFlags): void {
  if (amount === 0) throw new Failure(EXIT_USAGE, "--amount must be above 0.");
  if (!currencySchema.optional().safeParse(currency).success) {
    throw new Failure(EXIT_USAGE, "--currency must be an ISO 4217 code such as USD.");
  }
}

/** A refund is in its payment's currency, which need not be the order's. The question must never name a wrong one. */
function currencyOf(order: Order, flags: RefundFlags): string {
  if (flags.currency !== undefined) return flags.currency.toUpperCase();
  const meant = order.payments.filter(
    ({ id, source, status }) =>
      status === "succeeded" && (flags.payment ?? id) === id && (flags.source ?? source) === source,
  );
  const currencies = [...new Set(meant.map(({ currency }) => currency))];
  if (currencies.length > 1) {
    throw new Failure(EXIT_USAGE, `The order was paid in ${currencies.join(" and ")}. Add --currency or --payment.`);
  }
  return currencies[0] ?? order.currency;
}

function whatIsLeft({ totals, currency }: Order, refundCurrency: string): string {
  if (currency !== refundCurrency) return `The order is in ${currency}, so its totals do not count this money.`;
  const money = (amount: number): string => formatMoney({ amount, currency });
  const pending = totals.refundPending > 0 ? ` Refunds of ${money(totals.refundPending)} are already under way.` : "";
  return `Of ${money(totals.paid)} paid, ${money(totals.refundable)} is left to refund.${pending}`;
}
