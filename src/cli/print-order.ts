import type { Order } from "../books/orders/view.js";
import { formatMoney } from "../money/money.js";
import { table } from "./output.js";

export function describeOrder(order: Order): string[] {
  const totals = Object.entries(order.totals).filter(([name, amount]) => amount > 0 || name === "paid");
  const movements = [
    ...order.payments.map((payment) => ({
      kind: "payment",
      ...payment,
      more: payment.hold ? describeHold(payment.hold) : howPaid(payment),
    })),
    ...order.refunds.map((refund) => ({ kind: "refund", ...refund, more: "" })),
    ...order.closingReceipts.map((receipt) => ({ kind: "receipt", ...receipt, more: receipt.code ?? "" })),
    ...order.disputes.map((dispute) => ({ kind: "dispute", ...dispute, more: "" })),
  ];
  return [
    ...table([
      ["order", order.id],
      ["status", order.partPayments ? `${order.status} (takes part payments)` : order.status],
      ["amount", formatMoney(order)],
      ...totals.map(([name, amount]) => [name, formatMoney({ amount, currency: order.currency })]),
      ["customer", order.customer],
      ["description", order.description],
      ["created", order.createdAt],
    ]),
    ...(movements.length > 0 ? [""] : []),
    ...table(movements.map((one) => [one.kind, one.source, one.id, one.status, formatMoney(one), one.at, one.more])),
    ...order.disputes.flatMap(describeDispute),
  ];
}

function describeHold({ until, operation }: NonNullable<Order["payments"][number]["hold"]>): string {
  const step = operation && [operation.kind, operation.status, operation.code ?? operation.failure].join(" ").trim();
  return [until && `lapses ${until}`, step].filter(Boolean).join(", ");
}

function howPaid({ method, reference }: Order["payments"][number]): string {
  return [method, reference].filter(Boolean).join(", ");
}

function describeDispute({ id, status, reason, dueBy, answered, url }: Order["disputes"][number]): string[] {
  const isOpen = status === "open" || status === "inquiry";
  const rows = [
    ["reason", reason],
    [answered ? "answered; was due" : "answer by", isOpen ? dueBy : null],
    ["link", url],
  ].filter(([, value]) => value !== null);
  return rows.length > 0 ? ["", ...table([["dispute", id], ...rows])] : [];
}
