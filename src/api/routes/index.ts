import type { Route } from "../define-route.js";
import { accessRoutes } from "./access.js";
import { caseRoutes } from "./cases.js";
import { closingReceiptRoutes } from "./closing-receipts.js";
import { correctionRoutes } from "./corrections.js";
import { customerRoutes } from "./customers.js";
import { effectRoutes } from "./effects.js";
import { eventRoutes } from "./events.js";
import { healthRoutes } from "./health.js";
import { holdRoutes } from "./holds.js";
import { identityRoutes } from "./identity.js";
import { journalRoutes } from "./journal.js";
import { ledgerRoutes } from "./ledger.js";
import { noticeRoutes } from "./notices.js";
import { operationRoutes } from "./operations.js";
import { orderRoutes } from "./orders.js";
import { overviewRoutes } from "./overview-and-search.js";
import { pauseRoutes } from "./pause.js";
import { reconcileRoutes } from "./reconcile.js";
import { refundBatchRoutes } from "./refund-batches.js";
import { refundRoutes } from "./refunds.js";
import { statementRoutes } from "./statement.js";
import { subscriptionRoutes } from "./subscriptions.js";
import { webhookRoutes } from "./webhooks.js";

export const ROUTES: readonly Route[] = [
  ...webhookRoutes,
  ...orderRoutes,
  ...holdRoutes,
  ...closingReceiptRoutes,
  ...correctionRoutes,
  ...refundRoutes,
  ...refundBatchRoutes,
  ...pauseRoutes,
  ...noticeRoutes,
  ...effectRoutes,
  ...customerRoutes,
  ...subscriptionRoutes,
  ...journalRoutes,
  ...eventRoutes,
  ...caseRoutes,
  ...overviewRoutes,
  ...reconcileRoutes,
  ...ledgerRoutes,
  ...statementRoutes,
  ...accessRoutes,
  ...identityRoutes,
  ...operationRoutes,
  ...healthRoutes,
];
