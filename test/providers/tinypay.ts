import * as z from "zod";
import {
  callOut,
  type PaymentState,
  type Provider,
  parseJson,
  readSecrets,
  signedByAny,
  Unreachable,
  understood,
} from "../../src/providers/index.js";

const eventSchema = z.object({ id: z.string(), payment: z.string() });
const paymentSchema = z.object({
  id: z.string(),
  shop: z.string(),
  order: z.string(),
  paid: z.boolean(),
  cents: z.int().min(0),
  at: z.int(),
});
const pageSchema = z.object({ payments: z.array(paymentSchema), next: z.string().nullable() });
export type TinyPayment = z.infer<typeof paymentSchema>;

function stateOf({ id, paid, cents, at }: TinyPayment): PaymentState {
  const money = { amount: cents, currency: "USD", held: 0, captured: paid ? cents : 0 };
  return { id, status: paid ? "succeeded" : "pending", ...money, fee: null, checkoutTotal: null, at };
}

/** An invented provider, written with nothing of tillbook's but `tillbook/provider`. */
export function tinypay(options: { secret: string; apiUrl: string }): Provider {
  return ({ shop, host }) => {
    const secrets = readSecrets("secret", options.secret);
    async function get(path: string): Promise<unknown> {
      const headers = { authorization: `Bearer ${secrets[0]}` };
      const answer = await callOut(host, options.apiUrl + path, { method: "GET", headers });
      if (answer.status === 404) return undefined;
      if (answer.status !== 200) throw new Unreachable(`Tinypay answered ${answer.status}`);
      return answer.json();
    }
    return {
      secrets,
      verify: ({ header, body }) =>
        signedByAny(secrets, [header("x-signature") ?? ""], { prefix: "", body, encoding: "hex" })
          ? "valid"
          : "bad_signature",
      parse(body) {
        const event = eventSchema.safeParse(parseJson(body)).data;
        if (!event) return { problem: "not a Tinypay event" };
        return { id: event.id, type: "payment", mode: null, meaning: { kind: "hint", reference: event.payment } };
      },
      async read(id) {
        const answer = await get(`/payments/${encodeURIComponent(id)}`);
        if (answer === undefined) return { kind: "missing" };
        const found = understood(paymentSchema, answer);
        if (found.shop !== shop) return { kind: "foreign" };
        return {
          kind: "payment",
          orderId: found.order,
          mode: null,
          payment: stateOf(found),
          refunds: [],
          disputes: [],
        };
      },
      lists: [
        {
          name: "payments",
          always: true,
          async page({ from }, cursor) {
            const query = new URLSearchParams({ changedSince: String(from), cursor: cursor ?? "" });
            const { payments, next } = understood(pageSchema, await get(`/payments?${query}`));
            const ours = payments.filter((one) => one.shop === shop);
            return {
              sightings: ours.map((one) => ({
                reference: one.id,
                orderId: one.order,
                shows: { kind: "payment", payment: stateOf(one) },
              })),
              next,
            };
          },
        },
      ],
    };
  };
}
