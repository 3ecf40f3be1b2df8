import type { Dependencies } from "./feature-dependencies.js";
import { Ledger } from "./ledger/service.js";
import { Imports } from "./order-import/service.js";
import { Orders } from "./orders/service.js";
import { overdueQueue } from "./overdue-job.js";
import { reminderQueue } from "./reminder-job.js";

export interface BookMethods {
  readonly orders: Pick<Orders, "get" | "list" | "update" | "cancel"> &
    Pick<Imports, "import" | "imports" | "undoImport">;
  readonly ledger: Pick<Ledger, "list" | "balances">;
}

export function assembleBooks({ database, worker, books, shop, track }: Dependencies): {
  orders: Orders;
  methods: BookMethods;
} {
  const orders = new Orders(database, books, shop);
  const imports = new Imports(database, books);
  worker.add(overdueQueue(database, books));
  worker.add(reminderQueue(database, books));
  const methods: BookMethods = {
    orders: {
      import: track(imports.import.bind(imports)),
      imports: (query) => imports.imports(query),
      undoImport: track(imports.undoImport.bind(imports)),
      get: (id) => orders.get(id),
      list: (query) => orders.list(query),
      update: track(orders.update.bind(orders)),
      cancel: track(orders.cancel.bind(orders)),
    },
    ledger: new Ledger(database),
  };
  return { orders, methods };
}
