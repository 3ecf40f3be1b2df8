import { scoped } from "../base/collections.js";
import { type Book, findPayment } from "../books/model/book.js";
import { readBooksOfPayments } from "../books/storage/find-by-provider-id.js";
import { awaitsAnswer } from "../cases/details.js";
import { type Notice, type NoticeData, viewNotice } from "../outbox/notice.js";
import { prepared } from "../store/prepared-query.js";
import type { Tx } from "../store/tx.js";
import type { Effect } from "./attempts.js";

const closedCases = prepared((db, ids: string[]) =>
  db.selectFrom("tillbook_cases").select("id").where("id", "in", ids).where("resolved_at", "is not", null),
);

/** The same queues, with `outdated` set where a case has closed, a hold has ended, or a deadline has changed. */
export async function flagOutdated(tx: Tx, queues: Effect[][]): Promise<Effect[][]> {
  const notices = queues.flat().map(viewNotice);
  const idsIn = (type: Notice["type"], field: "caseId" | "paymentId"): string[] =>
    notices.flatMap((notice) => (notice.type === type && notice.data[field]) || []);
  const [cases, books] = await Promise.all([
    closedCases(tx, idsIn("case.opened", "caseId")),
    readBooksOfPayments(tx, [...idsIn("dispute.due", "paymentId"), ...idsIn("payment.expiring", "paymentId")]),
  ]);
  const closed = new Set(cases.map(({ id }) => id));
  const isOutdated = ({ type, data }: Notice): boolean => {
    if (type === "payment.expiring") return !isStillHeld(data, books);
    return type === "dispute.due" ? !isStillDue(data, books) : type === "case.opened" && closed.has(data.caseId ?? "");
  };
  return queues.map((queue) => queue.map((effect) => ({ ...effect, outdated: isOutdated(viewNotice(effect)) })));
}

function isStillHeld({ source = "", paymentId = "" }: NoticeData, books: Map<string, Book>): boolean {
  const book = books.get(scoped(source, paymentId));
  return Boolean(book && findPayment(book, source, paymentId)?.held);
}

function isStillDue({ source = "", paymentId = "", disputeId, dueBy }: NoticeData, books: Map<string, Book>): boolean {
  const dispute = books.get(scoped(source, paymentId))?.disputes.find(({ id }) => id === disputeId);
  return dispute !== undefined && awaitsAnswer(dispute) && dispute.dueBy === Date.parse(dueBy ?? "");
}
