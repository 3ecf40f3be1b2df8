import * as z from "zod";
import type { Host } from "../../base/host.js";
import { DAY } from "../../base/time.js";
import { Unreachable } from "../../http/outbound.js";
import { ApiClient } from "../base-api-client.js";
import type { Declined } from "../capabilities.js";
import { declined, TurnedAway, Unreadable, understood } from "../errors.js";
import { basicAuthorization, type Purpose, type RestCall } from "../rest-client.js";
import { objectIdSchema } from "./schemas.js";

/** For how long YooKassa answers a repeated key with the first result. */
export const KEY_LIFETIME = DAY;

const PAGE_SIZE = "100";
const MAX_PAGES_OF_ONE_PAYMENT = 100;
/** YooKassa's own error with one of these statuses proves that the call was not carried out. */
const REFUSAL_STATUSES = [400, 401, 403, 404, 405, 415];

const errorSchema = z.object({
  type: z.literal("error"),
  code: z.string().nullish(),
  description: z.string().nullish(),
  parameter: z.string().nullish(),
});
type YookassaError = z.infer<typeof errorSchema>;

function errorIn(json: unknown): { error: YookassaError; message: string } | undefined {
  const error = errorSchema.safeParse(json).data;
  const parameter = error?.parameter ? ` (${error.parameter})` : "";
  return error && { error, message: `${error.description ?? error.code ?? "an error"}${parameter}` };
}

const listSchema = z.object({ items: z.array(z.unknown()), next_cursor: z.string().nullish() });

export type Collection = "payments" | "refunds" | "receipts";
export type Filters = Record<string, string>;

export interface Connection {
  baseUrl: string;
  shopId: string;
  secretKey: string;
  readsPerSecond: number;
}

export class YookassaApi extends ApiClient<YookassaError> {
  private readonly headers: Record<string, string>;

  constructor(host: Host, { shopId, secretKey, ...options }: Connection) {
    super(host, { name: "YooKassa", errorIn, ...options });
    this.headers = { authorization: basicAuthorization(shopId, secretKey) };
  }

  /** Null when the shop has no such object. */
  async find<Schema extends z.ZodType<{ id: string }>>(
    schema: Schema,
    collection: Collection,
    id: string,
    purpose: Purpose,
  ): Promise<z.output<Schema> | null> {
    if (!objectIdSchema.safeParse(id).success) return null;
    const call = this.getCall(`/${collection}/${id}`, purpose);
    // The id is the call's only input, so a 400 can only be about the id.
    return this.findById(id, [400, 404], async () => understood(schema, await this.send(call)));
  }

  /** Newest first. `next` is null after the last page. */
  async page(
    collection: Collection,
    filters: Filters,
    cursor: string | null,
    purpose: Purpose = "read",
  ): Promise<{ items: unknown[]; next: string | null }> {
    const query = new URLSearchParams({ limit: PAGE_SIZE, ...filters, ...(cursor === null ? {} : { cursor }) });
    const page = understood(listSchema, await this.send(this.getCall(`/${collection}?${query}`, purpose)));
    const next = page.next_cursor || null;
    if (next !== null && next === cursor) throw new Unreadable("a list does not advance");
    return { items: page.items, next };
  }

  /** All the refunds or receipts of one payment, oldest first. */
  async allOf<Schema extends z.ZodType<{ id: string; payment_id?: string | null }>>(
    schema: Schema,
    collection: Collection,
    paymentId: string,
    purpose: Purpose,
  ): Promise<z.output<Schema>[]> {
    const found = new Map<string, z.output<Schema>>();
    let cursor: string | null = null;
    for (let pages = 0; pages < MAX_PAGES_OF_ONE_PAYMENT; pages++) {
      const { items, next } = await this.page(collection, { payment_id: paymentId }, cursor, purpose);
      for (const item of items.map((each) => understood(schema, each)))
        if ((item.payment_id ?? paymentId) === paymentId) found.set(item.id, item);
      if (next === null) return [...found.values()].reverse();
      cursor = next;
    }
    throw new Unreadable(`the list of a payment's ${collection} does not end`);
  }

  post(path: string, key: string, fields: object): Promise<object> {
    const headers = { ...this.headers, "content-type": "application/json", "idempotence-key": key };
    return this.send({ method: "POST", path, headers, body: JSON.stringify(fields), purpose: "write" });
  }

  getCall(path: string, purpose: Purpose): RestCall {
    return { method: "GET", path, headers: this.headers, purpose };
  }

  private async send(call: RestCall): Promise<object> {
    const { status, json } = await this.rest.send(call);
    if (status === 202) throw new Unreachable("YooKassa answered 202: it is still working on the request");
    return json;
  }
}

/** Runs a call that moves or asks for money, and turns a definite refusal into `Declined`. */
export async function write<Made>(api: YookassaApi, send: () => Promise<Made>): Promise<Made | Declined> {
  try {
    return await send();
  } catch (thrown) {
    if (api.rest.refused(thrown, 429)) throw new TurnedAway(thrown.message);
    if (!api.rest.refused(thrown, ...REFUSAL_STATUSES)) throw thrown;
    // The key has been used, so an earlier call may have been carried out.
    if (/idempoten/i.test(thrown.message)) throw thrown;
    return declined(thrown.error.code ?? "declined", thrown.message);
  }
}
