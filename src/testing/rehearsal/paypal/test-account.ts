import * as z from "zod";
import { sha256Hex } from "../../../base/derived-id.js";
import { DAY, rfc3339 } from "../../../base/time.js";
import { type Money, toDecimal } from "../../../money/money.js";
import { Unreadable, understood } from "../../../providers/errors.js";
import {
  AUTHORIZATIONS_PATH,
  CAPTURES_PATH,
  ORDERS_PATH,
  type PayPalApi,
} from "../../../providers/paypal/api-client.js";
import { orderCustomId } from "../../../providers/paypal/ownership.js";
import { isNotOffered } from "../../../providers/rest-client.js";
import type { PaymentTruth } from "../../conformance/provider-under-test.js";
import { type TestAccount, type TestPurchase, UnsupportedScenario } from "../../conformance/test-account.js";
import { lackOf, type Scope } from "./oauth-scopes.js";
import { idSchema, isTaken, orderSchema, paymentSchema, readCapture, readHold, readPage } from "./read-records.js";

const GOOD_CARD = { number: "4012888888881881", name: "Tillbook Rehearsal" };
/** The name makes the sandbox decline. It may then remember the number, so that is another one. */
const BAD_CARD = { number: "4012000033330026", name: "CCREJECT-REFUSED" };
const BILLING_ADDRESS = {
  address_line_1: "1 Main St",
  admin_area_2: "San Jose",
  admin_area_1: "CA",
  postal_code: "95131",
  country_code: "US",
};
const CARD_REFUSALS = /DECLINED|^TRANSACTION_REFUSED$/;
const HOLD_ENDS = ["CAPTURED", "DENIED", "VOIDED"];

const payeeSchema = z.object({ payee: z.object({ merchant_id: z.string().optional() }).optional() });

const amountOf = (money: Money): object => ({ currency_code: money.currency, value: toDecimal(money) });

/** One account in PayPal's sandbox. A hold goes by its authorization's id, and any other payment by its capture's. */
export class PayPalTestAccount implements TestAccount {
  readonly currency = "USD";
  readonly listsLate =
    "PayPal's report runs up to three hours late, and its list of events did not show the payment. That list may " +
    "need the app to have a webhook, at any URL.";
  readonly lacks: string[];
  readonly #seesDisputes: boolean;
  readonly #holds = new Set<string>();
  readonly #chargedBack = new Set<string>();

  constructor(
    private readonly api: PayPalApi,
    missing: Scope[],
  ) {
    this.lacks = missing.map(lackOf);
    this.#seesDisputes = !missing.includes("disputes/read-seller");
  }

  async pay(purchase: TestPurchase): Promise<string> {
    const { card } = purchase;
    if (card === "refund_fails")
      throw new UnsupportedScenario("PayPal's sandbox has no way to make a refund fail once it is taken up.");
    if (card === "charged_back" && !this.#seesDisputes) throw new UnsupportedScenario(lackOf("disputes/read-seller"));
    const [{ payments, payee }] = (await this.#order(purchase)).purchase_units;
    const [payment] = card === "held" ? payments.authorizations : payments.captures;
    if (!payment)
      throw new UnsupportedScenario("PayPal's sandbox wants the buyer to confirm the card, and that takes a browser.");
    if (card === "held") this.#holds.add(payment.id);
    if (card !== "declined" && payment.status !== "CREATED" && !isTaken(payment)) {
      if (card === "held" && payment.status === "PENDING") await this.release(payment.id);
      const state = [payment.status, payment.status_details?.reason].filter(Boolean).join(", ");
      throw new UnsupportedScenario(
        `PayPal's sandbox did not complete the payment of its test card (${state}). Use a US business account, with ` +
          "Payment Review and Negative Testing off.",
      );
    }
    if (card === "charged_back") await this.#chargeBack(payment.id, purchase, payee?.merchant_id);
    return payment.id;
  }

  async capture(paymentId: string, amount: number): Promise<string> {
    const body = { amount: amountOf({ amount, currency: this.currency }), final_capture: true };
    const made = await this.api.post(`${AUTHORIZATIONS_PATH}/${paymentId}/capture`, `capture-${paymentId}`, body);
    return understood(z.object({ id: idSchema }), made).id;
  }

  async release(paymentId: string): Promise<void> {
    if (!this.#holds.has(paymentId)) return;
    const path = `${AUTHORIZATIONS_PATH}/${paymentId}`;
    const { api } = this;
    const hasEnded = async (): Promise<boolean> => HOLD_ENDS.includes((await api.get(paymentSchema, path)).status);
    if (await hasEnded()) return;
    // Unlike the adapter's writes, this one takes neither a body nor a key, and its answer has no JSON.
    const headers = { authorization: `Bearer ${await api.renewToken()}`, "content-type": "application/json" };
    const { status } = await api.rest.exchange({ method: "POST", path: `${path}/void`, headers, purpose: "write" });
    if (status >= 300 && !(await hasEnded())) throw new Error(`PayPal answered ${status}, and the hold still stands.`);
  }

  readPayment(paymentId: string): Promise<PaymentTruth> {
    if (this.#holds.has(paymentId)) return readHold(this.api, paymentId, this.#seesDisputes);
    return readCapture(this.api, paymentId, this.#seesDisputes);
  }

  page(url: string): Promise<Money & { payable: boolean }> {
    return readPage(this.api, url);
  }

  async #order({ shop, orderId, card, ...money }: TestPurchase): Promise<z.infer<typeof orderSchema>> {
    const { api } = this;
    const custom_id = orderCustomId(shop, orderId);
    const expiry = `${new Date(api.providerTime()).getUTCFullYear() + 3}-12`;
    const holder = card === "declined" ? BAD_CARD : GOOD_CARD;
    try {
      const order = await api.post(ORDERS_PATH, sha256Hex(`${custom_id} ${money.amount}`).slice(0, 32), {
        intent: card === "held" ? "AUTHORIZE" : "CAPTURE",
        purchase_units: [{ amount: amountOf(money), custom_id }],
        payment_source: { card: { ...holder, expiry, security_code: "123", billing_address: BILLING_ADDRESS } },
      });
      return understood(orderSchema, order);
    } catch (error) {
      if (!api.rest.refused(error, 403, 422)) throw error;
      const { code } = error.error;
      if (code.endsWith("NOT_ENABLED_FOR_CARD_PROCESSING") || error.status === 403) {
        throw new UnsupportedScenario(
          `The sandbox account takes no cards through the API (${code}), and any other payment takes a browser. Use ` +
            'an app of a US business account, with the feature "Advanced Credit and Debit Card Payments".',
        );
      }
      if (card !== "declined" || !CARD_REFUSALS.test(code)) throw error;
      throw new UnsupportedScenario(
        `PayPal refused the card (${code}) and recorded no payment, so there is nothing to compare.`,
      );
    }
  }

  /** The body follows the sample in PayPal's guide to testing disputes. */
  async #chargeBack(captureId: string, money: Money, merchantId: string | undefined): Promise<void> {
    if (this.#chargedBack.has(captureId)) return;
    const { api } = this;
    const merchant_id = merchantId ?? (await api.get(payeeSchema, `${CAPTURES_PATH}/${captureId}`)).payee?.merchant_id;
    if (!merchant_id) throw new Unreadable("PayPal does not say whose account took the payment");
    const [amount, now] = [amountOf(money), Math.floor(api.providerTime())];
    const digits = (length: number): string => String(now).padEnd(length, "0");
    try {
      await api.post("/v2/customer-support/process-chargeback", `chargeback-${captureId}`, {
        adjacency: "PAYPAL",
        file_layout: "ATCK_CB",
        merchant_id,
        financial_institution: { processor: "FDMS" },
        transaction: { id_enc: captureId, amount },
        instrument: {
          instrument_type: "CARD",
          card_brand: "VISA",
          credit_card_transaction_id: digits(16),
          external: false,
        },
        dispute: {
          id: null,
          stage: "CHARGEBACK",
          status: "2",
          amount,
          event_code: "CHARGEBACK_INITIATED",
          event_type: "DEBIT",
          chargeback_type: "REPORTED_TO_PROCESSOR",
          receive_date: rfc3339(now),
          money_movement_date: rfc3339(now),
          response_date: rfc3339(now + 10 * DAY),
          processor_info: { reference_number: digits(23), reason_code: "1330", notes: "tillbook rehearsal" },
        },
      });
      this.#chargedBack.add(captureId);
    } catch (error) {
      // On some accounts this call always answers 500.
      if (!isNotOffered(error) && !api.rest.refused(error, 400, 422, 500)) throw error;
      throw new UnsupportedScenario(
        `PayPal's sandbox would not play a chargeback on this account. ${(error as Error).message}`,
      );
    }
  }
}
