import type { TillbookOptions } from "tillbook";
import { TillbookObject, worker } from "tillbook/workers";

export class Shop extends TillbookObject {
  protected override configure(options: TillbookOptions): TillbookOptions {
    return {
      ...options,
      on: {
        // Runs at least once for each order; `notice.id` is the same on every try.
        "order.paid": async (notice) => console.log(`Order ${notice.orderId} is paid`),
      },
    };
  }
}

export default worker;
