import type { ConsolePage } from "../../page.js";
import { listPages } from "./lists.js";
import { oneRefundPages } from "./refund.js";
import { requestPages } from "./request.js";

export const refundPages: ConsolePage[] = [...requestPages, ...listPages, ...oneRefundPages];
