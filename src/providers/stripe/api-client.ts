import type Stripe from "stripe";
import * as z from "zod";
import type { Host } from "../../base/host.js";
import { Unreachable } from "../../http/outbound.js";
import { formatMoney, type Money } from "../../money/money.js";
import { ApiClient } from "../base-api-client.js";
import type { Declined } from "../capabilities.js";
import { declined, TurnedAway, Unreadable, understood } from "../errors.js";
import { toStripeAmount } from "./amounts.js";
import { permissionIn, redactKeys } from "./api-keys.js";

const MAX_PAGES_OF_ONE_PAYMENT = 100;
export const PAGE_SIZE = 100;
/** Stripe's own error with one of these statuses proves that the call was not carried out. */
const REFUSAL_STATUSES = [400, 401, 402, 403, 404];

const errorSchema = z.object({
  error: z.object({
    type: z.string().nullish(),
    code: z.string().nullish(),
    message: z.string().nullish(),
    payment_intent: z.unknown().optional(),
  }),
});
type StripeError = z.infer<typeof errorSchema>["error"];

function errorIn(json: unknown): { error: StripeError; message: string } | undefined {
  const error = errorSchema.safeParse(json).data?.error;
  return error && { error, message: redactKeys(String(error.message ?? error.type)) };
}

export const listSchema = z.object({ data: z.array(z.looseObject({ id: z.string() })), has_more: z.boolean() });

/** The cursor after a page of one of Stripe's lists, or null after the last. */
export function cursorAfter(page: z.infer<typeof listSchema>, cursor: string | null): string | null {
  const last = page.data.at(-1)?.id;
  if (page.has_more && (last === undefined || last === cursor)) throw new Unreadable("a list does not advance");
  return page.has_more ? (last ?? null) : null;
}

/** The SDK wraps whatever its HTTP client throws. */
export function causeOf(error: unknown): unknown {
  return error instanceof Error && "detail" in error && error.detail instanceof Error ? error.detail : error;
}

/** The official SDK, with its HTTP sent through tillbook's rate-limited `RestClient`. */
export class StripeApi extends ApiClient<StripeError> {
  private sdk: Promise<Stripe> | undefined;

  constructor(
    host: Host,
    baseUrl: string,
    readonly secretKey: string,
    readsPerSecond: number,
  ) {
    super(host, { name: "Stripe", baseUrl, readsPerSecond, errorIn });
  }

  async call<Schema extends z.ZodType>(
    schema: Schema,
    request: (sdk: Stripe) => Promise<unknown>,
  ): Promise<z.output<Schema>> {
    // The SDK is loaded on first use, because booking a webhook does not need it.
    this.sdk ??= import("stripe").then(({ default: Sdk }) => this.connect(Sdk));
    try {
      return understood(schema, await request(await this.sdk));
    } catch (error) {
      throw causeOf(error);
    }
  }

  /** Null when Stripe has no such object. */
  find<Schema extends z.ZodType<{ id: string }>>(
    schema: Schema,
    id: string,
    request: (sdk: Stripe) => Promise<unknown>,
  ): Promise<z.output<Schema> | null> {
    return this.findById(id, [404], () => this.call(schema, request));
  }

  /** Every page of a list about one payment, oldest first. */
  async all<Schema extends z.ZodType>(
    schema: Schema,
    request: (sdk: Stripe, page: Stripe.PaginationParams) => Promise<unknown>,
  ): Promise<z.output<Schema>[]> {
    const items: z.output<Schema>[] = [];
    for await (const item of this.each(schema, request)) items.push(item);
    return items.reverse();
  }

  /** Yields a list's items newest first, and fetches each page only when it is reached. */
  async *each<Schema extends z.ZodType>(
    schema: Schema,
    request: (sdk: Stripe, page: Stripe.PaginationParams) => Promise<unknown>,
  ): AsyncGenerator<z.output<Schema>> {
    for await (const page of this.pages(z.unknown(), request)) for (const item of page) yield understood(schema, item);
  }

  /** Like `each`, a page at a time. */
  async *pages<Schema extends z.ZodType>(
    schema: Schema,
    request: (sdk: Stripe, page: Stripe.PaginationParams) => Promise<unknown>,
  ): AsyncGenerator<z.output<Schema>[]> {
    let cursor: string | null = null;
    for (let pages = 0; pages < MAX_PAGES_OF_ONE_PAYMENT; pages++) {
      const params: Stripe.PaginationParams = { limit: PAGE_SIZE, starting_after: cursor ?? undefined };
      const page: z.infer<typeof listSchema> = await this.call(listSchema, (sdk) => request(sdk, params));
      yield page.data.map((item) => understood(schema, item));
      cursor = cursorAfter(page, cursor);
      if (cursor === null) return;
    }
    throw new Unreadable("a list about one payment does not end");
  }

  private connect(Sdk: typeof Stripe): Stripe {
    return new Sdk(this.secretKey, {
      maxNetworkRetries: 0,
      telemetry: false,
      httpClient: {
        getClientName: () => "tillbook",
        makeRequest: async (_host, _port, path, method, headers, body) => {
          const answer = await this.send(
            path,
            method === "POST" || method === "DELETE" ? method : "GET",
            headers,
            body,
          );
          return {
            getStatusCode: () => 200,
            getHeaders: () => ({}),
            getRawResponse: () => null,
            toStream: () => null,
            toJSON: async () => answer,
          };
        },
      },
    });
  }

  // The status is checked here, because the SDK treats any JSON without an `error` as a success.
  private async send(path: string, method: "GET" | "POST" | "DELETE", given: object, body: string): Promise<object> {
    const headers = Object.fromEntries(Object.entries(given).filter(([name]) => name !== "Content-Length"));
    const kind = method === "GET" ? ({ purpose: "read" } as const) : ({ purpose: "write", body } as const);
    try {
      const { json } = await this.rest.send({ path, method, headers, ...kind });
      if ("error" in json) throw new Unreachable("Stripe's answer makes no sense");
      return json;
    } catch (thrown) {
      if (method !== "GET" || !this.rest.refused(thrown, 400)) throw thrown;
      throw new Unreadable(`Stripe refused a read: ${thrown.error.message}`);
    }
  }
}

/** Runs a call that moves or asks for money, and turns a definite refusal into `Declined`. */
export async function write<Made>(
  api: StripeApi,
  money: Money,
  send: (amount: number) => Promise<Made>,
): Promise<Made | Declined> {
  const amount = toStripeAmount(money.amount, money.currency);
  if (amount === null) {
    return declined("amount_not_representable", `Stripe cannot take ${formatMoney(money)}`);
  }
  try {
    return await send(amount);
  } catch (thrown) {
    // A rate limit or a lock timeout. Stripe processes neither request.
    if (api.rest.refused(thrown, 429)) throw new TurnedAway(thrown.message);
    if (!api.rest.refused(thrown, ...REFUSAL_STATUSES)) throw thrown;
    const { type, code } = thrown.error;
    // The key has been used, so an earlier call may have been carried out.
    if (type === "idempotency_error" || code === "idempotency_key_in_use") throw thrown;
    // A refund stores only the code, so the code must name the missing permission.
    const permission = thrown.status === 403 ? permissionIn(thrown.message) : undefined;
    const cause = permission ? `key_lacks_${permission}` : (code ?? type ?? "declined");
    return declined(cause, thrown.message);
  }
}
