import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

/** Listens on a free loopback port, and prints the URL for the benchmark to read. */
export function serve(listener: RequestListener): void {
  const server = createServer(listener).listen(0, "127.0.0.1", () => {
    console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  });
}
