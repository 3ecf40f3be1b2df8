import { audit } from "./audit.js";
import { move } from "./backup-restore.js";
import { effects } from "./callback.js";
import { consolePages } from "./console.js";
import { corrections } from "./corrections.js";
import type { Feature } from "./feature.js";
import { importing } from "./import.js";
import { duplicates, forgeries, handlers, intake, orders } from "./intake.js";
import { lists } from "./lists.js";
import { reads, search } from "./lookups.js";
import { pages } from "./pages.js";
import { refunds, rereads, sweep } from "./rereads-sweeps-refunds.js";
import { selling } from "./selling.js";
import { startUp } from "./start-up.js";
import { intakeBesideStatement, statement } from "./statement.js";
import { subscriptions } from "./subscriptions.js";

/** They run in this order, on one database. */
export const features: Feature[] = [
  // These expect the fixture as it was loaded.
  ...[startUp, reads, lists, search, consolePages, statement, audit, move],
  // The sweep comes before the others that use the fake, or it would also compare their payments.
  ...[
    intake,
    orders,
    intakeBesideStatement,
    duplicates,
    forgeries,
    sweep,
    rereads,
    refunds,
    pages,
    selling,
    corrections,
    effects,
  ],
  // From now on every sweep would also list invoices and subscriptions.
  subscriptions,
  // The database remembers a handler, and would queue work for it ever after.
  handlers,
  // It adds more orders than a small fixture has, and raises no notice.
  importing,
];
