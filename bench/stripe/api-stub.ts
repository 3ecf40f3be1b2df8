import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** Stands in for Stripe's API on loopback, so that background work never calls the real one. Every list is empty. */
export async function startStripeStub() {
  let calls = 0;
  const server = createServer((request, response) => {
    calls++;
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ object: "list", data: [], has_more: false, url: request.url }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    note: () => `${calls} Stripe API calls`,
    close: () => server.close().closeAllConnections(),
  };
}
