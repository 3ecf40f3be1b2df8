import type { Account } from "../account.js";
import type { Events } from "../events.js";
import type { Metadata, Ref } from "../objects.js";
import { change } from "./change.js";
import type { Customer } from "./objects.js";

export interface CustomerOptions {
  email?: string;
  metadata?: Metadata;
  test_clock?: string;
}

export class Customers {
  constructor(
    private readonly account: Account,
    private readonly events: Events,
  ) {}

  get(customer: Ref): Customer {
    return this.account.billing.customers.get(customer, "customer");
  }

  create({ email, metadata, test_clock }: CustomerOptions = {}): Customer {
    const { customers, clocks } = this.account.billing;
    const clock = test_clock === undefined ? undefined : clocks.get(test_clock, "test_clock");
    const customer: Customer = {
      ...this.account.stamp("customer", "cus"),
      balance: 0,
      email: email ?? null,
      livemode: this.account.livemode,
      metadata: { ...metadata },
      test_clock: clock?.id ?? null,
    };
    this.events.emit("customer.created", customers.add(customer, ...(clock ? [clock.id] : [])));
    return customer;
  }

  /** Gives credit, which the next invoices use up. A negative amount is a debt, which the next invoice adds. */
  credit(ref: Ref, amount: number): Customer {
    const customer = this.get(ref);
    if (amount === 0) return customer;
    this.events.emit("customer.updated", customer, change(customer, { balance: customer.balance - amount }));
    return customer;
  }
}
