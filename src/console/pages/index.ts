import type { ConsolePage } from "../page.js";
import { actionLogPage } from "./action-log.js";
import { casePages } from "./cases/index.js";
import { correctionPages } from "./corrections/index.js";
import { customerPage } from "./customers/customer.js";
import { effectPages } from "./effects/list.js";
import { holdPages } from "./holds/steps.js";
import { homePages } from "./home/index.js";
import { eventPages } from "./journal/event.js";
import { journalPage } from "./journal/list.js";
import { memberPages } from "./members/index.js";
import { orderListPage } from "./orders/list.js";
import { orderPage } from "./orders/order.js";
import { refundBatchPages } from "./refund-batches/index.js";
import { pausePages } from "./refund-pause/pause-and-resume.js";
import { refundPages } from "./refunds/index.js";
import { searchPage } from "./search.js";
import { signInPages } from "./sign-in.js";
import { statementPages } from "./statement/statement.js";

/** Hono takes the first that matches, so a fixed path comes before one with an id in its place. */
export const PAGES: readonly ConsolePage[] = [
  ...homePages,
  ...statementPages,
  journalPage,
  ...eventPages,
  actionLogPage,
  ...memberPages,
  ...signInPages,
  searchPage,
  orderListPage,
  orderPage,
  customerPage,
  ...holdPages,
  ...correctionPages,
  ...refundBatchPages,
  ...refundPages,
  ...pausePages,
  ...casePages,
  ...effectPages,
];
