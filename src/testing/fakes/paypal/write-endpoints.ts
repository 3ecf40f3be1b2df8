import * as z from "zod";
import type { Mode } from "../../../base/input.js";
import { DAY, HOUR } from "../../../base/time.js";
import { parseJson } from "../../../http/body.js";
import type { Exchange } from "../fake-network.js";
import type { Call } from "../faults.js";
import type { OrderFields, PayPalAccount } from "./account.js";
import { BREAKDOWN_PARTS, readAmount, readItems } from "./amounts.js";
import {
  authorizationView,
  captureView,
  latestId,
  MERCHANT_ID,
  orderView,
  refundView,
  timeView,
} from "./api-objects.js";
import { existing, PayPalRefusal } from "./errors.js";
import type { Order } from "./records.js";

export const REFUND_KEY_LIFETIME = 45 * DAY;
const ORDER_KEY_LIFETIME = 6 * HOUR;

const AUTHORIZATION_STATUSES = { COMPLETED: "CREATED", PENDING: "PENDING", DECLINED: "DENIED" } as const;

const amountSchema = z.object({ currency_code: z.string().length(3), value: z.string().regex(/^\d+(\.\d+)?$/) });
const shortText = z.string().min(1).max(127).optional();
const line = (most: number): z.ZodOptional<z.ZodString> => z.string().max(most).optional();
const shippingSchema = z.object({
  name: z.object({ full_name: z.string().max(300) }).optional(),
  address: z
    .object({
      address_line_1: line(300),
      address_line_2: line(300),
      admin_area_2: line(120),
      admin_area_1: line(300),
      postal_code: line(60),
      country_code: z.string().regex(/^([A-Z]{2}|C2)$/),
    })
    .optional(),
});
const itemSchema = z.object({
  name: z.string().min(1).max(127),
  quantity: z.string().regex(/^[1-9]\d{0,9}$/),
  unit_amount: amountSchema,
});
const unitSchema = z.object({
  reference_id: z.string().min(1).max(256).optional(),
  amount: amountSchema.extend({ breakdown: z.partialRecord(z.enum(BREAKDOWN_PARTS), amountSchema).optional() }),
  items: z.array(itemSchema).optional(),
  description: shortText,
  custom_id: shortText,
  invoice_id: shortText,
  shipping: shippingSchema.optional(),
});
const experienceSchema = z.object({
  return_url: z.url(),
  cancel_url: z.url(),
  shipping_preference: z.enum(["GET_FROM_FILE", "NO_SHIPPING", "SET_PROVIDED_ADDRESS"]).default("GET_FROM_FILE"),
});
const cardSchema = z.object({
  number: z.string().regex(/^\d{13,19}$/),
  expiry: z.string().regex(/^\d{4}-(0[1-9]|1[0-2])$/),
  name: z.string().min(1).max(300).optional(),
});
const orderSchema = z.object({
  intent: z.enum(["CAPTURE", "AUTHORIZE"]),
  purchase_units: z.tuple([unitSchema]),
  payment_source: z.union([
    z.object({ card: cardSchema }),
    z.object({ paypal: z.object({ email_address: z.email().optional(), experience_context: experienceSchema }) }),
  ]),
});
const captureSchema = z.object({ amount: amountSchema.optional(), final_capture: z.boolean().default(false) });
/** From the sample in PayPal's guide to testing disputes. No OpenAPI file has this call. */
const chargebackSchema = z.object({
  adjacency: z.literal("PAYPAL"),
  file_layout: z.literal("ATCK_CB"),
  merchant_id: z.literal(MERCHANT_ID),
  financial_institution: z.object({ processor: z.literal("FDMS") }),
  transaction: z.object({ id_enc: z.string(), amount: amountSchema }),
  instrument: z.object({ instrument_type: z.literal("CARD"), card_brand: z.string() }),
  dispute: z.object({
    stage: z.literal("CHARGEBACK"),
    event_code: z.literal("CHARGEBACK_INITIATED"),
    amount: amountSchema,
    receive_date: z.iso.datetime(),
    money_movement_date: z.iso.datetime(),
    response_date: z.iso.datetime(),
    processor_info: z.object({ reference_number: z.string(), reason_code: z.string() }),
  }),
});
const refundSchema = z.object({ amount: amountSchema.optional(), custom_id: shortText });

/** Shows what a call made, as it is now. */
type View = () => object;

/** The calls that change something. A repeated PayPal-Request-Id is answered with what the first call made. */
export class Writes {
  readonly #uses = new Map<string, { at: number; view?: View }>();
  readonly #refusedCards = new Set<string>();

  constructor(
    private readonly account: PayPalAccount,
    private readonly mode: Mode,
  ) {}

  createOrder(exchange: Exchange): Promise<Response> {
    return this.#once(exchange, ORDER_KEY_LIFETIME, orderSchema, (body) => {
      const order = this.#newOrder(body, exchange.call);
      return () => orderView(order);
    });
  }

  captureAuthorization(exchange: Exchange, id: string): Promise<Response> {
    return this.#once(exchange, REFUND_KEY_LIFETIME, captureSchema, ({ amount, final_capture }) => {
      const authorization = existing(this.account.authorizations.get(id));
      const money = amount && readAmount(amount, "payments");
      if (money && money.currency !== authorization.currency)
        throw new PayPalRefusal(422, "AUTH_CAPTURE_CURRENCY_MISMATCH");
      const outcome = this.account.settings.captureOutcome;
      if (outcome === "DUPLICATE_INVOICE_ID") throw new PayPalRefusal(422, outcome);
      if (outcome === "INSTRUMENT_DECLINED" || id !== latestId(authorization))
        throw new PayPalRefusal(422, "TRANSACTION_REFUSED");
      const capture = this.account.captureAuthorization(authorization, money?.amount, final_capture, outcome);
      return () => captureView(capture);
    });
  }

  voidAuthorization({ call, inside }: Exchange, id: string): Promise<Response> {
    return inside(async () => {
      const authorization = existing(this.account.authorizations.get(id));
      if (id !== authorization.id) throw new PayPalRefusal(422, "CANNOT_BE_VOIDED");
      this.account.voidAuthorization(authorization);
      if (call.headers.prefer !== "return=representation") return new Response(null, { status: 204 });
      return Response.json(authorizationView(authorization));
    });
  }

  authorize(exchange: Exchange, orderId: string): Promise<Response> {
    return this.#once(exchange, ORDER_KEY_LIFETIME, z.object({}), () => {
      const order = this.account.order(orderId);
      const outcome = this.account.settings.captureOutcome;
      if (order.intent !== "AUTHORIZE") throw new PayPalRefusal(422, "ACTION_DOES_NOT_MATCH_INTENT");
      if (order.status === "COMPLETED") throw new PayPalRefusal(422, "ORDER_ALREADY_AUTHORIZED");
      if (order.status !== "APPROVED") throw new PayPalRefusal(422, "ORDER_NOT_APPROVED");
      if (outcome === "DUPLICATE_INVOICE_ID") throw new PayPalRefusal(422, outcome);
      if (outcome === "INSTRUMENT_DECLINED") throw new PayPalRefusal(422, "PAYER_CANNOT_PAY");
      this.account.authorize(order, AUTHORIZATION_STATUSES[outcome]);
      return () => orderView(order);
    });
  }

  /** The sandbox plays the card's bank. */
  processChargeback({ call }: Exchange): Response {
    const { transaction } = bodyOf(call, chargebackSchema);
    const capture = existing(this.account.captures.get(transaction.id_enc));
    if (!capture.order.card || capture.status !== "COMPLETED") throw new PayPalRefusal(400, "TRANSACTION_NOT_ELIGIBLE");
    return Response.json({ dispute_id: this.account.openDispute(capture, "CHARGEBACK").id }, { status: 201 });
  }

  capture(exchange: Exchange, orderId: string): Promise<Response> {
    return this.#once(exchange, ORDER_KEY_LIFETIME, z.object({}), () => {
      const order = this.account.order(orderId);
      const outcome = this.account.settings.captureOutcome;
      if (order.status === "COMPLETED") throw new PayPalRefusal(422, "ORDER_ALREADY_CAPTURED");
      if (order.status !== "APPROVED") throw new PayPalRefusal(422, "ORDER_NOT_APPROVED");
      if (order.intent !== "CAPTURE") throw new PayPalRefusal(422, "ACTION_DOES_NOT_MATCH_INTENT");
      if (outcome === "INSTRUMENT_DECLINED" || outcome === "DUPLICATE_INVOICE_ID")
        throw new PayPalRefusal(422, outcome);
      this.account.capture(order, outcome);
      return () => orderView(order);
    });
  }

  refund(exchange: Exchange, captureId: string): Promise<Response> {
    return this.#once(exchange, REFUND_KEY_LIFETIME, refundSchema, ({ amount, custom_id }) => {
      const capture = existing(this.account.captures.get(captureId));
      const money = amount && readAmount(amount, "payments");
      if (money && money.currency !== capture.currency)
        throw new PayPalRefusal(422, "REFUND_CAPTURE_CURRENCY_MISMATCH");
      const refund = this.account.refund(capture, money?.amount, custom_id);
      return () => refundView(refund);
    });
  }

  #newOrder({ intent, purchase_units: [unit], payment_source }: z.infer<typeof orderSchema>, call: Call): Order {
    const references = { customId: unit.custom_id, invoiceId: unit.invoice_id, referenceId: unit.reference_id };
    const fields = {
      ...readAmount(unit.amount, "orders"),
      ...references,
      intent,
      shipping: unit.shipping,
      items: readItems(unit),
    };
    if ("card" in payment_source) {
      if (!call.headers["paypal-request-id"]) throw new PayPalRefusal(400, "PAYPAL_REQUEST_ID_REQUIRED");
      return this.#payByCard(fields, payment_source.card);
    }
    const shippingPreference = payment_source.paypal.experience_context.shipping_preference;
    if (shippingPreference === "SET_PROVIDED_ADDRESS" && !unit.shipping?.address) {
      throw new PayPalRefusal(422, "SHIPPING_ADDRESS_INVALID");
    }
    return this.account.createOrder({
      ...fields,
      shippingPreference,
      email: payment_source.paypal.email_address,
      hasPage: true,
    });
  }

  /** A declined card is no error: the order is completed, and its payment says so. */
  #payByCard(fields: OrderFields, { number, name, expiry }: z.infer<typeof cardSchema>): Order {
    const { account } = this;
    if (!account.settings.takesCards) throw new PayPalRefusal(422, "NOT_ENABLED_FOR_CARD_PROCESSING");
    if (expiry < timeView(account.world.now()).slice(0, 7)) throw new PayPalRefusal(422, "CARD_EXPIRED");
    // The sandbox declines by the holder's name, and goes on declining that number.
    if (this.mode === "test" && name?.startsWith("CCREJECT-")) this.#refusedCards.add(number);
    const declined = this.#refusedCards.has(number);
    const order = account.createOrder({ ...fields, card: { name, last_digits: number.slice(-4) } });
    if (order.intent === "AUTHORIZE") account.authorize(order, declined ? "DENIED" : "CREATED");
    else account.capture(order, declined ? "DECLINED" : "COMPLETED");
    return order;
  }

  async #once<Body>(
    { call, inside }: Exchange,
    lifetime: number,
    schema: z.ZodType<Body>,
    act: (body: Body) => View,
  ): Promise<Response> {
    const body = bodyOf(call, schema);
    const answer = (view: View, code: number): Response => {
      const whole: { id?: string; status?: string; links?: object } = view();
      const { id, status, links } = whole;
      const wantsWhole = call.headers.prefer === "return=representation";
      return Response.json(wantsWhole ? whole : { id, status, links }, { status: code });
    };
    const requestId = call.headers["paypal-request-id"];
    const key = `${call.path} ${requestId}`;
    const earlier = this.#uses.get(key);
    if (earlier && call.at - earlier.at < lifetime) {
      if (!earlier.view) throw new PayPalRefusal(409, "PREVIOUS_REQUEST_IN_PROGRESS");
      return answer(earlier.view, 200);
    }
    const use: { at: number; view?: View } = { at: call.at };
    if (requestId) this.#uses.set(key, use);
    try {
      return await inside(async () => {
        use.view = act(body);
        return answer(use.view, 201);
      });
    } finally {
      if (!use.view) this.#uses.delete(key);
    }
  }
}

function bodyOf<Body>(call: Call, schema: z.ZodType<Body>): Body {
  if (!call.headers["content-type"]?.startsWith("application/json")) {
    throw new PayPalRefusal(415, "UNSUPPORTED_MEDIA_TYPE");
  }
  const json = parseJson(new TextEncoder().encode(call.body || "{}"));
  // Only the Orders API has this issue.
  if (json === undefined && call.path.startsWith("/v2/checkout/"))
    throw new PayPalRefusal(400, "MALFORMED_REQUEST_JSON");
  const body = schema.safeParse(json).data;
  if (!body) throw new PayPalRefusal(400, "INVALID_PARAMETER_SYNTAX");
  return body;
}
