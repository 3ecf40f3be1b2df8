import type { Explain } from "../../base/errors.js";
import { formatMoney } from "../../money/money.js";
import { isRefusal } from "../../providers/errors.js";
import { type TestAccount, type TestPurchase, UnsupportedScenario } from "../conformance/test-account.js";
import { insist } from "./insist.js";
import { LiveAccount } from "./test-environment.js";

/** Remembers each hold from before it is asked for, so that one whose reply was lost is released too. */
export class HoldCleanup {
  private readonly open = new Map<TestPurchase, string | undefined>();

  constructor(private readonly account: TestAccount) {}

  readonly pay = async (purchase: TestPurchase): Promise<string> => {
    if (purchase.card !== "held") return this.account.pay(purchase);
    this.open.set(purchase, undefined);
    try {
      const id = await this.account.pay(purchase);
      this.open.set(purchase, id);
      return id;
    } catch (error) {
      if (isRefusal(error) || error instanceof UnsupportedScenario || error instanceof LiveAccount)
        this.open.delete(purchase);
      throw error;
    }
  };

  readonly capture = async (paymentId: string, amount: number): Promise<string> => {
    const captured = await this.account.capture(paymentId, amount);
    for (const [purchase, id] of this.open) if (id === paymentId) this.open.delete(purchase);
    return captured;
  };

  /** Answers with a sentence for each that may still hold money. */
  async release(explain: Explain): Promise<string[]> {
    const leftovers: string[] = [];
    for (const [purchase, id] of this.open) {
      await this.releaseOne(purchase, id).catch((error: unknown) => leftovers.push(leftover(purchase, explain(error))));
    }
    return leftovers;
  }

  /** The same without a call, for an account that must not be called again. */
  abandon(why: string): string[] {
    return [...this.open.keys()].map((purchase) => leftover(purchase, why));
  }

  private releaseOne(purchase: TestPurchase, id: string | undefined): Promise<void> {
    return insist(async () => this.account.release(id ?? (await this.account.pay(purchase))));
  }
}

function leftover(purchase: TestPurchase, why: string): string {
  return (
    `A test hold of ${formatMoney(purchase)} for the order ${purchase.orderId} may be left (${why}). ` +
    "Cancel it at the provider, or let it lapse."
  );
}
