import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

export interface Relay {
  url: string;
  /** The connections that are open now go on looking so, and carry nothing more. */
  silenceAll(): void;
  /** So does the next one on which the client sends this text. Resolves once that has happened. */
  silenceAt(text: string): Promise<void>;
  /** Breaks every connection, audibly. */
  cut(): void;
  /** While set, it answers every query itself with these bytes, and hangs up. */
  answer?: Buffer;
}

/** Stands between a till and the test's own server, as a firewall or a pooler would. */
export async function relayTo(databaseUrl: string): Promise<Relay> {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  const silent = new WeakSet<Socket>();
  let trap: { text: string; sprung(): void } | undefined;
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const upstream = connect({ port, host: "127.0.0.1", noDelay: true });
    let greeted = false;
    client.on("data", (bytes) => {
      if (trap && bytes.includes(trap.text)) {
        silent.add(client);
        trap.sprung();
        trap = undefined;
      }
      if (relay.answer && greeted) client.end(relay.answer);
      else if (!silent.has(client)) upstream.write(bytes);
      greeted = true;
    });
    upstream.on("data", (bytes) => silent.has(client) || client.write(bytes));
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      const hangUp = (): void => {
        if (!silent.has(client)) for (const side of [client, upstream]) side.end();
      };
      socket.on("error", hangUp).on("end", hangUp);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url.port = String((server.address() as AddressInfo).port);
  const relay: Relay = {
    url: url.href,
    silenceAll() {
      for (const socket of sockets) silent.add(socket);
    },
    silenceAt: (text) =>
      new Promise((sprung) => {
        trap = { text, sprung };
      }),
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  onTestFinished(() => {
    server.close();
    relay.cut();
  });
  return relay;
}
