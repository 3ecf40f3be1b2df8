import { scoped } from "../../base/collections.js";
import { isUnderWay, lastOperationOf } from "../../books/model/hold.js";
import { findOperation } from "../../books/rules/hold-operations.js";
import { readHold } from "../../holds/locate.js";
import { holdQueue } from "../../holds/requests.js";
import { findJobs } from "../../jobs/queue.js";
import type { Tx } from "../../store/tx.js";
import { type KeyRange, within } from "./table-scan.js";
import type { Violation } from "./violations.js";

/** Checks each capture and release against its payment and its job. */
export async function checkHoldRequests(tx: Tx, page: KeyRange<string>): Promise<Violation[]> {
  const requests = await tx.db.selectFrom("tillbook_hold_requests").selectAll().where(within("id", page)).execute();
  const queues = [...new Set(requests.map(({ source }) => holdQueue(source)))];
  const ids = requests.map(({ id }) => id);
  const jobs = new Set((await findJobs(tx, queues, ids)).map(({ queue, key }) => scoped(queue, key)));
  const violations: Violation[] = [];
  for (const { id, source, payment_id: paymentId, sends, receipt } of requests) {
    const report = (check: Violation["check"], what: string) =>
      violations.push({ check, summary: `Operation ${id} on hold ${paymentId} ${what}.` });
    const held = await readHold(tx, source, paymentId);
    if (!held) report("orphan", "has no payment");
    const found = held && findOperation(held.book, id);
    // The rest of a hold whose captures have their own ids leaves the books when it is released.
    if (!found) continue;
    const { payment, operation } = found;
    const { status, amount, captured } = operation;
    const hasJob = jobs.has(scoped(holdQueue(source), id));
    if (isUnderWay(operation) && !hasJob) report("job", `is ${status}, and has no job`);
    if (isUnderWay(operation) && operation !== lastOperationOf(payment))
      report("hold", "is under way beside a later one");
    if (isUnderWay(operation) && (status === "queued") !== (sends === 0))
      report("hold", `is ${status} after ${sends} calls`);
    if (amount > operation.held) report("hold", "is for more than was held");
    if (status === "succeeded" && payment.captured < captured + amount)
      report("hold", "has succeeded without its money");
    if (receipt !== null && !hasJob) report("hold", "has ended, and still keeps its receipt");
  }
  return violations;
}
