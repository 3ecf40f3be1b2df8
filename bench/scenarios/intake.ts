import { account } from "../account.js";
import { expectOnce } from "../harness/expect-once.js";
import { send } from "../harness/load.js";
import { encodePost } from "../harness/wire.js";
import { createSale, type Sale, succeededDelivery } from "../stripe/events.js";
import type { Scenario, Stored } from "../types.js";

/** A burst of distinct Stripe events, each of which pays in full an order that already exists. */
export const intake: Scenario = {
  name: "intake",
  prepare({ events, warmup, connections }) {
    const sales = Array.from({ length: warmup + events }, (_, index) => createSale(index));
    return {
      async run(url) {
        await send(url, { requests: sales.map((sale) => newOrder(url, sale)), connections, expectStatus: 201 });
        // Signed only now, because creating many orders can take longer than a signature stays fresh.
        const requests = sales.map((sale) => succeededDelivery(url, sale));
        return send(url, { requests, warmup, connections, expectStatus: 200 });
      },
      check: (stored) => expectBookedOnce(sales, stored),
    };
  },
};

function newOrder(server: URL, sale: Sale): Buffer {
  const body = JSON.stringify({ id: sale.orderId, amount: sale.amount, currency: "USD" });
  return encodePost(new URL("/v1/orders", server), { Authorization: `Bearer ${account.apiKey}` }, body);
}

function expectBookedOnce(sales: Sale[], stored: Stored): void {
  const money = (row: { orderId: string; amount: number }) => `${row.amount} for ${row.orderId}`;
  const eventIds = sales.map((sale) => sale.eventId);
  const orderIds = sales.map((sale) => sale.orderId);
  expectOnce("events", eventIds, stored.eventIds);
  expectOnce(
    "payments",
    sales.map((sale) => `${sale.paymentId}: ${money(sale)}`),
    stored.payments.map((payment) => `${payment.id}: ${money(payment)}`),
  );
  expectOnce("paid orders", orderIds, stored.paidOrderIds);
  if (stored.transfers) expectOnce("ledger transfers", sales.map(money), stored.transfers.map(money));
}
