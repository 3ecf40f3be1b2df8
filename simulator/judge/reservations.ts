import { HAPPENINGS } from "../world/happenings.js";
import type { History } from "../world/history.js";
import { isUnsent, leftOf, type Rows, total } from "./rows.js";
import type { Truth } from "./truth.js";

/** Invariant 6, whenever the books or the provider change. */
export function checkReservations(history: History, truth: Truth, rows: Rows): void {
  for (const { id, status, provider_id, payment_id } of rows.refunds) {
    const [made, again] = truth.refunds.filter(({ requestId }) => requestId === id);
    if (again) history.fail(6, `${id} made two refunds at the provider: ${made?.id} and ${again.id}`);
    if (made && provider_id === null && status !== "unknown") {
      history.fail(6, `${id} is ${status} and holds no money back, but the provider made it as ${made.id}`);
    }
    const reserved = total(rows.refunds, (row) => row.payment_id === payment_id && isUnsent(row));
    const left = Math.max(0, leftOf(rows, payment_id));
    if (reserved > left) history.fail(6, `${reserved} is reserved on ${payment_id}, which has ${left} left`);
  }
}

/** Traces the steps of a refund that the provider has no part in. */
export function noteRefundSteps(history: History, before: Rows, rows: Rows, node: string): void {
  for (const { id, status, code, provider_id } of rows.refunds) {
    if (provider_id !== null || before.refunds.find((old) => old.id === id)?.status === status) continue;
    history.note(node, `books ${id}: ${status}${code ? `, ${code}` : ""}`);
    const outcome = HAPPENINGS.outcomes.find((name) => name === `refund ${status}: ${code}`);
    if (outcome) history.count(outcome);
  }
}
