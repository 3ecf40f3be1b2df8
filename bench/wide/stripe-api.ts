import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type FakeStripe, readerOver } from "./built-library.js";

interface Answer {
  status: number;
  body: string;
}

/**
 * The fake Stripe on loopback. It shares the cores and spends more on a read than the product does,
 * so the answers to a payment's next read can be worked out before the timing starts.
 */
export class StripeApi {
  url = "";
  private readonly ready = new Map<string, Answer>();
  private watcher: ((url: string) => void) | undefined;
  private readonly server = createServer(async (request, response) => {
    const { status, body } = await this.answer(request);
    response.writeHead(status, { "content-type": "application/json" }).end(body);
  });

  constructor(private readonly fake: FakeStripe) {}

  async listen(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  /** Each answer is given once. The payments must not change before they are read. */
  async prepareReads(paymentIds: string[]): Promise<void> {
    const read = await readerOver(this.url, async (url, init) => {
      const response = await this.fake.fetch(url, init);
      this.ready.set(url, { status: response.status, body: await response.clone().text() });
      return response;
    });
    for (const paymentId of paymentIds) await read(paymentId);
  }

  /** Tells of each call, until the function that it answers with is called. */
  watch(watcher: (url: string) => void): () => void {
    this.watcher = watcher;
    return () => {
      this.watcher = undefined;
    };
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, "close");
  }

  private async answer(request: IncomingMessage): Promise<Answer> {
    const url = this.url + request.url;
    this.watcher?.(url);
    const ready = this.ready.get(url);
    this.ready.delete(url);
    if (ready) return ready;
    const { method } = request;
    const headers = request.headers as Record<string, string>;
    const response = await this.fake.fetch(url, {
      method,
      headers,
      body: method === "POST" ? await text(request) : null,
    });
    return { status: response.status, body: await response.text() };
  }
}
