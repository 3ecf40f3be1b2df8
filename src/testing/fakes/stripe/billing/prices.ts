import type { Account } from "../account.js";
import { requireAmount } from "../errors.js";
import type { Ref } from "../objects.js";
import type { Interval, Price, Product } from "./objects.js";

export interface PriceOptions {
  /** 0 for a free plan. */
  amount: number;
  /** `usd` unless given. */
  currency?: string;
  /** `month` unless given. */
  interval?: Interval;
  interval_count?: number;
  lookup_key?: string;
  /** A new one unless given. */
  product?: string;
}

/** A price that exists, or the terms of a new one. */
export type PriceRef = Ref | PriceOptions;

/** Recurring prices, and their products. */
export class Prices {
  constructor(private readonly account: Account) {}

  get(price: PriceRef): Price {
    return typeof price === "string" || "id" in price
      ? this.account.billing.prices.get(price, "price")
      : this.create(price);
  }

  create({ amount, currency = "usd", interval = "month", interval_count = 1, ...options }: PriceOptions): Price {
    if (amount !== 0) requireAmount(amount, "unit_amount");
    const { prices, products } = this.account.billing;
    const product = options.product ? products.get(options.product, "product") : this.createProduct("Plan");
    return prices.add({
      ...this.account.stamp("price", "price"),
      active: true,
      currency: currency.toLowerCase(),
      livemode: this.account.livemode,
      lookup_key: options.lookup_key ?? null,
      metadata: {},
      product: product.id,
      recurring: { interval, interval_count, usage_type: "licensed" },
      type: "recurring",
      unit_amount: amount,
    });
  }

  createProduct(name: string): Product {
    const { livemode, billing } = this.account;
    return billing.products.add({
      ...this.account.stamp("product", "prod"),
      active: true,
      livemode,
      metadata: {},
      name,
    });
  }
}
