import * as z from "zod";
import { sha256Hex } from "../../../base/derived-id.js";
import { DAY, HOUR } from "../../../base/time.js";
import type { Money } from "../../../money/money.js";
import type { CloudPaymentsApi, Envelope } from "../../../providers/cloudpayments/api-client.js";
import { decimalNumber, moneyFrom } from "../../../providers/decimal-amounts.js";
import { understood } from "../../../providers/errors.js";
import { ORDER_KEY, paymentMetadata, REFUND_KEY, SHOP_KEY } from "../../../providers/ownership.js";
import type { PaymentTruth, RefundOutcome } from "../../conformance/provider-under-test.js";
import { type TestAccount, type TestPurchase, UnsupportedScenario } from "../../conformance/test-account.js";
import { LiveAccount } from "../test-environment.js";
import type { GuardedTransport } from "./guarded-transport.js";

const LIST = "/v2/payments/list";
const RECENT_DAYS = 30;
/** How many of a card's newest payments are read one by one, when the list shows no token. */
const READS_FOR_A_TOKEN = 3;
const PROOF_AMOUNT = 1000;

/**
 * The documented cards by what their tokens do; the first is the one to suggest. A test site takes real cards too, and
 * shows ten digits of a card. So these are only the Visa ones, whose first six digits are all but reserved for tests.
 */
const CARDS = {
  succeeds: ["4000 0000 0000 3055", "4242 4242 4242 4242"],
  declined: ["4111 1111 1111 1111"],
};
type Outcome = keyof typeof CARDS;

const UNPLAYABLE = {
  refund_fails: "CloudPayments has no test card whose refund fails.",
  charged_back: "CloudPayments has no way to make a test chargeback.",
};

const recordSchema = z.object({
  TransactionId: z.string().regex(/^\d+$/),
  Amount: z.string(),
  Currency: z.string(),
  Status: z.string(),
  ReasonCode: z.string().nullish(),
  CreatedDateIso: z.iso.datetime({ local: true }),
  JsonData: z.unknown().optional(),
  TotalFee: z.string().nullish(),
});
type TransactionRecord = z.infer<typeof recordSchema>;

const modeSchema = z.object({ TestMode: z.literal(true) });
const cardSchema = z.object({ TransactionId: z.string(), CardFirstSix: z.string(), CardLastFour: z.string() });
const tokenSchema = z.object({ Token: z.string().min(1), AccountId: z.string().min(1) });
type Token = z.infer<typeof tokenSchema>;

const REFUND_ENDS: Record<string, RefundOutcome> = { Completed: "succeeded", Declined: "failed", Cancelled: "failed" };

function howToSave(outcome: Outcome): string {
  return (
    `No payment of the last ${RECENT_DAYS} days has saved the test card ${CARDS[outcome][0]}. With the site in test mode, ` +
    "switch on «Сохранение токена карты» with «Сохранять принудительно» in its settings, and pay once with that card in " +
    "a browser, in a widget or an invoice that has an AccountId."
  );
}

/** A CloudPayments site in test mode, paid with the tokens of test cards that somebody has used there. */
export class CloudPaymentsTestAccount implements TestAccount {
  readonly currency = "RUB";
  noPages: string | undefined;
  readonly #tokens: Partial<Record<Outcome, Token>> = {};

  private constructor(
    private readonly api: CloudPaymentsApi,
    private readonly transport: GuardedTransport,
  ) {}

  static async open(api: CloudPaymentsApi, transport: GuardedTransport): Promise<CloudPaymentsTestAccount> {
    const site = new CloudPaymentsTestAccount(api, transport);
    await site.#findTokens();
    await site.#proveMode();
    return site;
  }

  async pay({ card, ...purchase }: TestPurchase): Promise<string> {
    if (card === "refund_fails" || card === "charged_back") throw new UnsupportedScenario(UNPLAYABLE[card]);
    const outcome = card === "held" ? "succeeds" : card;
    const token = this.#tokens[outcome];
    if (!token) throw new UnsupportedScenario(howToSave(outcome));
    const answer = await this.#charge(card === "held" ? "auth" : "charge", token, purchase);
    if (answer.Model == null) throw new Error(`CloudPayments refused the payment: ${reasonIn(answer, token)}`);
    return this.#charged(answer.Model).TransactionId;
  }

  async capture(paymentId: string, amount: number): Promise<string> {
    await this.#change("/payments/confirm", paymentId, { Amount: decimalNumber({ amount, currency: this.currency }) });
    return paymentId;
  }

  async release(paymentId: string): Promise<void> {
    const { Status } = this.#record(await this.#get(paymentId));
    if (Status === "Authorized") await this.#change("/payments/void", paymentId);
  }

  async readPayment(paymentId: string): Promise<PaymentTruth> {
    const payment = this.#record(await this.#get(paymentId));
    const { amount, currency } = moneyOf(payment);
    const taken = payment.Status === "Completed";
    const from = Date.parse(payment.CreatedDateIso.replace(/Z?$/, "Z"));
    const period = { from, to: this.api.providerTime() + HOUR };
    const rows = taken ? await this.api.search(LIST, period, (row) => row.OriginalTransactionId === paymentId) : [];
    return {
      id: payment.TransactionId,
      shop: markerOf(payment, SHOP_KEY),
      orderId: markerOf(payment, ORDER_KEY),
      currency,
      captured: taken ? amount : 0,
      held: payment.Status === "Authorized" ? amount : 0,
      fee: taken && payment.TotalFee != null ? moneyFrom(payment.TotalFee, currency, "TotalFee") : null,
      refunds: rows.map((row) => {
        const refund = this.#record(row);
        const [id, requestId] = [refund.TransactionId, markerOf(refund, REFUND_KEY)];
        return { id, requestId, amount: moneyOf(refund).amount, status: REFUND_ENDS[refund.Status] ?? "pending" };
      }),
      disputed: 0,
    };
  }

  async page(url: string): Promise<Money & { payable: boolean }> {
    const invoice = [...this.transport.invoices.values()].find((each) => each.url === url);
    if (!invoice) throw new Error("CloudPayments has answered with no invoice at the page's address.");
    return { amount: invoice.amount, currency: invoice.currency, payable: invoice.payable };
  }

  async #findTokens(): Promise<void> {
    const now = this.api.providerTime();
    const rows = await this.api.search(LIST, { from: now - RECENT_DAYS * DAY, to: now + DAY }, (row) => {
      this.#expectTestMode(row);
      return outcomeOf(row) !== undefined;
    });
    for (const outcome of ["succeeds", "declined"] as const) {
      const newestFirst = rows.filter((row) => outcomeOf(row) === outcome).reverse();
      let token = newestFirst.map((row) => tokenSchema.safeParse(row).data).find(Boolean);
      for (const row of newestFirst.slice(0, READS_FOR_A_TOKEN)) {
        if (token) break;
        const whole = await this.#get(understood(cardSchema, row).TransactionId);
        this.#expectTestMode(whole);
        if (outcomeOf(whole) === outcome) token = tokenSchema.safeParse(whole).data;
      }
      this.#tokens[outcome] = token;
    }
  }

  /** A site may have gone live since its last transaction, so only a new one tells. A test card cannot pay there. */
  async #proveMode(): Promise<void> {
    const token = this.#tokens.succeeds ?? this.#tokens.declined;
    if (!token) {
      this.noPages = `Only a payment shows that the site is in test mode, and a live site's page would take real money. ${howToSave("succeeds")}`;
      return;
    }
    const marker = `rehearsal-${this.api.host.uuid()}`;
    const proof = { shop: marker, orderId: marker, amount: PROOF_AMOUNT, currency: this.currency };
    const answer = await this.#charge("charge", token, proof);
    if (answer.Model == null) {
      const reason = reasonIn(answer, token);
      throw this.#live(`CloudPayments refused a test card's token, so the site may be live: ${reason}`);
    }
    this.#charged(answer.Model);
    this.transport.mode = "test";
  }

  async #charge(how: "charge" | "auth", token: Token, purchase: Omit<TestPurchase, "card">): Promise<Envelope> {
    const { shop, orderId, currency } = purchase;
    const params = {
      ...token,
      Amount: decimalNumber(purchase),
      Currency: currency,
      // As when a buyer picks a saved card.
      TrInitiatorCode: 1,
      InvoiceId: orderId,
      Description: "tillbook rehearsal",
      JsonData: paymentMetadata(shop, orderId),
    };
    const key = sha256Hex(`${shop} ${orderId} ${purchase.amount}`).slice(0, 32);
    try {
      return await this.api.call("write", `/payments/tokens/${how}`, params, key);
    } catch (error) {
      // A refusal with an error status is worded by the caller too, without the token.
      if (this.api.rest.refused(error, 400, 403, 404)) return error.error;
      throw error;
    }
  }

  /** Codes 3001 to 3008 are declines by the site's own Check address, and say nothing of the card. */
  #charged(model: unknown): TransactionRecord {
    const payment = this.#record(model);
    if (!/^300[1-8]$/.test(payment.ReasonCode ?? "")) return payment;
    throw new Error(
      `The site's Check address declined a test payment, or did not answer (code ${payment.ReasonCode}). ` +
        "Start the server behind it, or switch Check off in the site's settings.",
    );
  }

  async #change(path: string, paymentId: string, params: object = {}): Promise<void> {
    const answer = await this.api.call("write", path, { TransactionId: BigInt(paymentId), ...params });
    if (!answer.Success) throw new Error(`CloudPayments refused ${path}: ${answer.Message ?? "it does not say why"}`);
  }

  async #get(id: string): Promise<unknown> {
    const model = await this.api.find("/payments/get", { TransactionId: BigInt(id) });
    if (model === null) throw new Error(`CloudPayments has no transaction ${id}.`);
    return model;
  }

  #record(model: unknown): TransactionRecord {
    this.#expectTestMode(model);
    return understood(recordSchema, model);
  }

  #expectTestMode(model: unknown): void {
    if (modeSchema.safeParse(model).success) return;
    throw this.#live(
      "This CloudPayments site has a transaction that is not marked as a test. Use a site in test mode.",
    );
  }

  #live(message: string): LiveAccount {
    this.transport.mode = "live";
    return new LiveAccount(message);
  }
}

/** Undefined for any card but a test card. */
function outcomeOf(model: unknown): Outcome | undefined {
  const card = cardSchema.safeParse(model).data;
  const isIt = (spaced: string): boolean =>
    spaced.replaceAll(" ", "").slice(0, 6) === card?.CardFirstSix && spaced.slice(-4) === card.CardLastFour;
  return (["succeeds", "declined"] as const).find((outcome) => CARDS[outcome].some(isIt));
}

function reasonIn({ Message }: Envelope, { Token, AccountId }: Token): string {
  return Message?.replaceAll(Token, "[token]").replaceAll(AccountId, "[account]") ?? "it does not say why";
}

function moneyOf({ Amount, Currency }: TransactionRecord): Money {
  return moneyFrom(Amount, Currency, "Amount");
}

function markerOf({ JsonData }: TransactionRecord, key: string): string | null {
  try {
    const data: unknown = typeof JsonData === "string" ? JSON.parse(JsonData) : JsonData;
    return z.object({ [key]: z.string() }).parse(data)[key] ?? null;
  } catch {
    return null;
  }
}
