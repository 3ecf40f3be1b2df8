import { fromDecimal, type Money, sumOf, toDecimal } from "../../../money/money.js";
import { PayPalRefusal } from "./errors.js";
import type { Capture, Order } from "./records.js";

export interface Amount {
  currency_code: string;
  value: string;
}

const CURRENCIES = new Set(
  "AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF ILS JPY MXN MYR NOK NZD PHP PLN SEK SGD THB TWD USD".split(" "),
);
const FEE_THOUSANDTHS = 34;
const WHOLE = new Set(["HUF", "JPY", "TWD"]);

export function amountView(amount: number, { currency, spoiled }: Pick<Capture, "currency" | "spoiled">): Amount {
  const text = toDecimal({ amount, currency });
  if (spoiled === "unknown_currency") return { currency_code: "ZZZ", value: text };
  if (spoiled) return { currency_code: currency, value: `${text}${text.includes(".") ? "" : "."}001` };
  return { currency_code: currency, value: WHOLE.has(currency) ? text.replace(/\.00$/, "") : text };
}

export function readAmount(given: Amount, api: "orders" | "payments"): Money {
  const money = readAmountOrZero(given, api);
  if (money.amount === 0) throw new PayPalRefusal(422, "CANNOT_BE_ZERO_OR_NEGATIVE");
  return money;
}

/** The Orders API has no word of its own for decimals in a currency without them. */
function readAmountOrZero({ currency_code: currency, value }: Amount, api: "orders" | "payments"): Money {
  if (!CURRENCIES.has(currency)) throw new PayPalRefusal(422, "INVALID_CURRENCY_CODE");
  if (WHOLE.has(currency) && value.includes(".")) {
    throw api === "orders"
      ? new PayPalRefusal(422, "DECIMAL_PRECISION")
      : new PayPalRefusal(422, "DECIMALS_NOT_SUPPORTED");
  }
  const amount = fromDecimal(value, currency);
  if (amount === null) throw new PayPalRefusal(422, "DECIMAL_PRECISION");
  return { amount, currency };
}

const CHARGES = ["item_total", "tax_total", "shipping", "handling", "insurance"] as const;
const DISCOUNTS = ["discount", "shipping_discount"] as const;
export const BREAKDOWN_PARTS = [...CHARGES, ...DISCOUNTS] as const;

interface Basket {
  amount: Amount & { breakdown?: Partial<Record<(typeof BREAKDOWN_PARTS)[number], Amount>> };
  items?: { name: string; quantity: string; unit_amount: Amount }[];
}

/** The items must add up to the breakdown's `item_total`, and the breakdown to the amount. */
export function readItems({ amount, items }: Basket): Order["items"] {
  const { breakdown } = amount;
  const read = (part: Amount | undefined): number => {
    if (part && part.currency_code !== amount.currency_code) throw new PayPalRefusal(422, "MULTI_CURRENCY_ORDER");
    return part ? readAmountOrZero(part, "orders").amount : 0;
  };
  const total = sumOf(CHARGES, (name) => read(breakdown?.[name])) - sumOf(DISCOUNTS, (name) => read(breakdown?.[name]));
  if (breakdown && total !== read(amount)) throw new PayPalRefusal(422, "AMOUNT_MISMATCH");
  if (!items) return undefined;
  if (!breakdown?.item_total) throw new PayPalRefusal(422, "ITEM_TOTAL_REQUIRED");
  const lines = items.map(({ name, quantity, unit_amount }) => ({
    name,
    quantity: Number(quantity),
    unitAmount: read(unit_amount),
  }));
  if (sumOf(lines, (line) => line.quantity * line.unitAmount) !== read(breakdown.item_total))
    throw new PayPalRefusal(422, "ITEM_TOTAL_MISMATCH");
  return lines;
}

/** PayPal's fee, rounded down to what the currency can show. */
export function feeOn(amount: number, { currency }: Money): number {
  const step = currency === "HUF" || currency === "TWD" ? 100 : 1;
  return Math.floor((amount / 1000 / step) * FEE_THOUSANDTHS) * step;
}
