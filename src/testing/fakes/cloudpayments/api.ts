import { isLosslessNumber, parse, stringify } from "lossless-json";
import { DAY, HOUR } from "../../../base/time.js";
import { fromDecimal } from "../../../money/money.js";
import type { Exchange } from "../fake-network.js";
import type { Call } from "../faults.js";
import { type Account, type Invoice, Refused } from "./account.js";
import { claimModel, transactionModel } from "./api-objects.js";
import type { Kind } from "./notifications.js";
import type { Transaction } from "./transactions.js";

export const KEY_LIFETIME = HOUR;
const PAGE_SIZE = 100;
const CURRENCIES = `RUB EUR USD GBP UAH BYN KZT AZN CHF CZK CAD PLN SEK TRY CNY INR BRL ZAR UZS BGN RON AUD HKD GEL KGS
  AMD AED`.split(/\s+/);

type Params = Record<string, unknown>;

function envelope(body: object, status = 200): Response {
  return new Response(stringify(body), { status, headers: { "content-type": "application/json; charset=utf-8" } });
}

const success = (Model: unknown): Response => envelope({ Model, Success: true, Message: null });
const done = (): Response => envelope({ Success: true, Message: null });

export function usualError(status: number): Response {
  if (status === 401 || status === 429) return new Response(null, { status });
  return envelope({ Success: false, Message: status >= 500 ? "An error has occurred." : "Invalid request" }, status);
}

/** The HTTP API of one account. */
export class Api {
  readonly #authorization: string;
  readonly #results = new Map<string, { at: number; result: Promise<{ status: number; body: string }> }>();
  #underWay = 0;

  constructor(private readonly account: Account) {
    this.#authorization = `Basic ${btoa(`${account.publicId}:${account.apiSecret}`)}`;
  }

  async serve({ call, inside }: Exchange): Promise<Response> {
    if (call.headers.authorization !== this.#authorization) return usualError(401);
    if (this.#underWay >= (this.account.test ? 5 : 30)) return usualError(429);
    this.#underWay += 1;
    try {
      return await this.#once(call.headers["x-request-id"], () => inside(() => this.#execute(call)));
    } finally {
      this.#underWay -= 1;
    }
  }

  /** A repeated key gets the first result, whatever its body. */
  async #once(key: string | undefined, work: () => Promise<Response>): Promise<Response> {
    if (key === undefined) return work();
    const now = this.account.world.now();
    let kept = this.#results.get(key);
    if (!kept || now - kept.at >= KEY_LIFETIME) {
      kept = { at: now, result: work().then(async (answer) => ({ status: answer.status, body: await answer.text() })) };
      this.#results.set(key, kept);
    }
    const { status, body } = await kept.result;
    return new Response(body, { status, headers: { "content-type": "application/json; charset=utf-8" } });
  }

  async #execute(call: Call): Promise<Response> {
    try {
      return call.method === "POST" ? await this.#route(call.path, paramsOf(call)) : usualError(405);
    } catch (error) {
      if (error instanceof Refused) return envelope({ Success: false, Message: error.message });
      throw error;
    }
  }

  #route(path: string, params: Params): Response | Promise<Response> {
    const { transactions, claims, settings, newId } = this.account;
    const named = (): Transaction => found(transactions.find(required(params, "TransactionId")));
    switch (path) {
      case "/test":
        return envelope({ Success: true, Message: newId("test") });
      case "/payments/get":
        return success(this.#model(named()));
      case "/v2/payments/find":
        return success(this.#model(found(transactions.latestOf(required(params, "InvoiceId"), settings.listsRefunds))));
      case "/v2/payments/list": {
        const { from, to, skip } = pageOf(params);
        const listed = transactions.list(from, to, settings.listsRefunds);
        return success(listed.slice(skip, skip + PAGE_SIZE).map((one) => this.#model(one)));
      }
      case "/chargebacks/list": {
        const { from, to, skip } = pageOf(params);
        if (to - from > 365 * DAY) throw new Refused("The period must not exceed one year");
        const listed = claims.filter(({ date }) => date >= from && date <= to);
        return success(listed.slice(skip, skip + PAGE_SIZE).map(claimModel));
      }
      case "/payments/tokens/charge":
      case "/payments/tokens/auth":
        return this.#payByToken(params, path.endsWith("auth"));
      case "/payments/confirm":
        this.account.confirm(named(), amountOf(params, named().currency), dataOf(params));
        return done();
      case "/payments/void":
        if (named().status !== "Authorized") throw new Refused("Invalid transaction status");
        this.account.settle(named(), "Cancelled");
        return done();
      case "/payments/refund":
        return this.#refund(named(), params);
      case "/orders/create":
        return this.#createInvoice(params);
      case "/orders/cancel":
        return this.#cancelInvoice(params);
      case "/kkt/receipt":
        return this.#queueReceipt(params);
      case "/kkt/receipt/status/get":
        return success(this.account.register.statusOf(required(params, "Id")));
    }
    const kind = /^\/site\/notifications\/(check|pay|fail|confirm|refund|cancel)\/get$/.exec(path)?.[1];
    if (!kind) return usualError(404);
    return success({
      IsEnabled: true,
      Address: `https://shop.invalid/webhooks/cloudpayments/${kind}`,
      HttpMethod: "POST",
      Encoding: "UTF8",
      Format: "CloudPayments",
      ...settings.notifications[kind as Kind],
    });
  }

  /** A declined payment comes whole, with `Success: false` and no message. */
  async #payByToken(params: Params, twoStage: boolean): Promise<Response> {
    const account = this.account;
    const invoice = invoiceOf(params);
    if (!/^[01]$/.test(required(params, "TrInitiatorCode"))) throw new Refused("Invalid TrInitiatorCode value");
    const card = account.cards.get(required(params, "Token"));
    if (card?.accountId !== required(params, "AccountId")) throw new Refused("Token not found");
    const payment = account.transactions.begin({ ...invoice, card, twoStage, test: account.test, original: null });
    // No bank knows a test card.
    const Success = (await account.passesCheck(payment)) && card.paysByToken && account.test;
    account.settle(payment, Success ? (twoStage ? "Authorized" : "Completed") : "Declined");
    return envelope({ Model: this.#model(payment), Success, Message: null });
  }

  async #refund(payment: Transaction, params: Params): Promise<Response> {
    const { account } = this;
    const asked = [payment, amountOf(params, payment.currency), dataOf(params)] as const;
    const refund = account.settings.checksRefunds ? await account.checkedRefund(...asked) : account.refund(...asked);
    return envelope({ Model: { TransactionId: BigInt(refund.id) }, Success: !refund.stoppedBy, Message: null });
  }

  #createInvoice(params: Params): Response {
    const RequireConfirmation = String(params.RequireConfirmation) === "true";
    const invoice = { ...invoiceOf(params), twoStage: RequireConfirmation };
    const Description = required(params, "Description");
    const Id = this.account.newId("order");
    const Url = `https://orders.cloudpayments.invalid/d/${Id}`;
    this.account.pages.set(Id, { url: Url, invoice, cancelled: false, payment: null });
    const asked = { Amount: params.Amount, Currency: invoice.currency, Email: optional(params, "Email") };
    return success({ Id, ...asked, Description, RequireConfirmation, Url, Status: "Created" });
  }

  /** The docs show only a success. Refusing a repeat is the reading that is harder on a client. */
  #cancelInvoice(params: Params): Response {
    const page = this.account.pages.get(required(params, "Id"));
    if (!page) throw new Refused("Not found");
    if (page.cancelled || page.payment) throw new Refused("Invalid order status");
    page.cancelled = true;
    return done();
  }

  #queueReceipt(params: Params): Response {
    const { register } = this.account;
    if (required(params, "Inn") !== register.inn) throw new Refused("No cash register has this Inn");
    if (!/^(Income|Expense)(Return)?$/.test(required(params, "Type"))) throw new Refused("Invalid Type value");
    if (params.CustomerReceipt == null) throw new Refused("CustomerReceipt is required");
    const Id = register.queue(optional(params, "InvoiceId") ?? "", stringify(params.CustomerReceipt) ?? "");
    return envelope({ Model: { Id, ErrorCode: 0 }, Success: true, Message: "Queued" });
  }

  #model(transaction: Transaction): object {
    return transactionModel(transaction, this.account.publicId);
  }
}

function paramsOf({ headers, body }: Call): Params {
  if (!headers["content-type"]?.includes("json")) return Object.fromEntries(new URLSearchParams(body));
  try {
    return { ...(parse(body || "{}") as Params) };
  } catch {
    throw new Refused("Invalid request");
  }
}

function found(transaction: Transaction | undefined): Transaction {
  if (!transaction) throw new Refused("Not found");
  return transaction;
}

function optional(params: Params, name: string): string | null {
  const value = params[name];
  return typeof value === "string" || isLosslessNumber(value) ? String(value) : null;
}

function required(params: Params, name: string): string {
  const text = optional(params, name);
  if (!text) throw new Refused(`${name} is required`);
  return text;
}

function amountOf(params: Params, currency: string): number {
  const amount = fromDecimal(required(params, "Amount"), currency);
  if (!amount) throw new Refused("Amount is invalid");
  return amount;
}

function invoiceOf(params: Params): Invoice {
  const currency = optional(params, "Currency") ?? "RUB";
  if (!CURRENCIES.includes(currency)) throw new Refused("Currency is not supported");
  const amount = amountOf(params, currency);
  return { amount, currency, invoiceId: optional(params, "InvoiceId"), data: dataOf(params) };
}

function dataOf({ JsonData }: Params): string | null {
  return typeof JsonData === "string" ? JsonData : (stringify(JsonData ?? undefined) ?? null);
}

function pageOf(params: Params): { from: number; to: number; skip: number } {
  const from = Date.parse(required(params, "CreatedDateGte"));
  const to = Date.parse(required(params, "CreatedDateLte"));
  const page = Number(required(params, "PageNumber"));
  if (Number.isNaN(from + to) || !Number.isInteger(page) || page < 1) throw new Refused("Invalid request");
  return { from, to, skip: (page - 1) * PAGE_SIZE };
}
