import { HOUR } from "../../base/time.js";
import type { Book, Dispute } from "../model/book.js";

const HOURS_BEFORE = [72, 24];

/** The reminders that the dispute has not had yet, earliest first. */
function remindersOf({ status, dueBy, answered, remindedAtHours }: Dispute): { hours: number; at: number }[] {
  if (dueBy === undefined || answered || (status !== "open" && status !== "inquiry")) return [];
  const unsent = HOURS_BEFORE.filter((hours) => hours < (remindedAtHours ?? Number.POSITIVE_INFINITY));
  return unsent.map((hours) => ({ hours, at: dueBy - hours * HOUR }));
}

/** Marks the reminders whose time has come. A dispute that is seen after both times gets only the second. */
export function withDueDisputeReminders(book: Book, now: number): Book {
  const disputes = book.disputes.map((dispute) => {
    const due = remindersOf(dispute).findLast(({ at }) => at <= now);
    return due ? { ...dispute, remindedAtHours: due.hours } : dispute;
  });
  return disputes.some((dispute, position) => dispute !== book.disputes[position]) ? { ...book, disputes } : book;
}

export function disputeReminderTimes({ disputes }: Book): number[] {
  return disputes.flatMap(remindersOf).map(({ at }) => at);
}
