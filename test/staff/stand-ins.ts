import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";

const PASSWORD = "p@ss/word-of-the-suite";
export const TOKEN = "123456:token-of-the-suite";
export const CALLBACK_SECRET = `whsec_${btoa("the callback's signing secret")}`;

export interface Mailbox {
  url(password?: string): string;
  mails: { to: string[]; head: string; body: string }[];
}

/** A real SMTP server. It has no mailbox `gone@`, and quotes a wrong password back. */
export async function startSmtp(): Promise<Mailbox> {
  const mails: Mailbox["mails"] = [];
  const server = new SMTPServer({
    disableReverseLookup: true,
    onAuth: ({ username, password }, _session, done) =>
      password === PASSWORD ? done(null, { user: username }) : done(new Error(`bad password ${password}`)),
    onRcptTo: ({ address }, _session, done) => done(address.startsWith("gone@") ? new Error("no mailbox") : undefined),
    async onData(stream, { envelope }, done) {
      const [head = "", ...rest] = (await text(stream)).split("\r\n\r\n");
      mails.push({
        to: envelope.rcptTo.map(({ address }) => address),
        head,
        body: decode(head, rest.join("\r\n\r\n")),
      });
      done();
    },
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise<void>((resolve) => server.close(resolve)));
  const { port } = server.server.address() as AddressInfo;
  return { mails, url: (password = PASSWORD) => `smtp://till:${encodeURIComponent(password)}@127.0.0.1:${port}` };
}

function decode(head: string, body: string): string {
  if (/Encoding: base64/i.test(head)) return Buffer.from(body, "base64").toString();
  if (!/Encoding: quoted-printable/i.test(head)) return body;
  return decodeURIComponent(body.replaceAll("=\r\n", "").replaceAll("%", "%25").replaceAll("=", "%"));
}

export async function startHttp(
  answer: (path: string, body: string, headers: IncomingHttpHeaders) => [number, object],
): Promise<string> {
  const server = createServer(async (request, response) => {
    const [status, json] = answer(request.url ?? "", await text(request), request.headers);
    response.writeHead(status, { "content-type": "application/json", connection: "close" }).end(JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export interface Chat {
  options: { telegramBotToken: string; telegramChatId: string; telegramApiUrl: string };
  messages: { text: string }[];
  calls: number;
  /** While it is set, the answer to every call. */
  refusal?: [status: number, fields: object];
}

/** The Bot API's `sendMessage`. */
export async function startTelegram(): Promise<Chat> {
  const telegramApiUrl = await startHttp((path, body) => {
    chat.calls += 1;
    const refuse = (status: number, fields: object): [number, object] => [
      status,
      { ok: false, error_code: status, ...fields },
    ];
    if (chat.refusal) return refuse(...chat.refusal);
    if (path !== `/bot${TOKEN}/sendMessage`) return refuse(401, { description: "Unauthorized" });
    const message = JSON.parse(body) as { text: string };
    if (message.text.length > 4096) return refuse(400, { description: "Bad Request: message is too long" });
    return [200, { ok: true, result: { message_id: chat.messages.push(message) } }];
  });
  const chat: Chat = {
    options: { telegramBotToken: TOKEN, telegramChatId: "-100", telegramApiUrl },
    messages: [],
    calls: 0,
  };
  return chat;
}
