import { createTillbook, type Notice, type Tillbook } from "tillbook";
import { postgres } from "tillbook/postgres";
import { sqlite } from "tillbook/sqlite";
import { stripe } from "tillbook/stripe";

const { DATABASE_URL, STRIPE_WEBHOOK_SECRET = "", STRIPE_SECRET_KEY = "", STRIPE_API_URL } = process.env;
const { TILLBOOK_API_KEY, WAREHOUSE_URL = "" } = process.env;

let opening: Promise<Tillbook> | undefined;

/** One till for each instance, opened by its first request. After a start that failed, the next one tries again. */
export function openTill(): Promise<Tillbook> {
  opening ??= createTillbook({
    mode: "test",
    shop: "my-shop",
    // A serverless platform keeps no files, so set DATABASE_URL there.
    store: DATABASE_URL ? postgres(DATABASE_URL) : sqlite("shop.db"),
    sources: {
      stripe: stripe({ webhookSecret: STRIPE_WEBHOOK_SECRET, secretKey: STRIPE_SECRET_KEY, apiUrl: STRIPE_API_URL }),
    },
    apiKey: TILLBOOK_API_KEY,
    basePath: "/payments",
    background: false,
    on: { "order.paid": ship },
  }).catch((error: unknown) => {
    opening = undefined;
    throw error;
  });
  return opening;
}

/** Runs at least once. The notice's id is the same on every try, so the warehouse can drop repeats. */
async function ship(notice: Notice<"order.paid">, { signal }: { signal: AbortSignal }): Promise<void> {
  const response = await fetch(WAREHOUSE_URL, {
    method: "POST",
    headers: { "content-type": "application/json", "idempotency-key": notice.id },
    body: JSON.stringify({ orderId: notice.orderId }),
    signal,
  });
  if (!response.ok) throw new Error(`The warehouse answered ${response.status}`);
}
