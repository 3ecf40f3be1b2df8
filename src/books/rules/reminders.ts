import { DAY } from "../../base/time.js";
import type { Book, Payment } from "../model/book.js";
import { disputeReminderTimes, withDueDisputeReminders } from "./dispute-reminders.js";
import { amendPayment } from "./merge-provider-state.js";

// What the shop is reminded of before a deadline: the answer to a dispute, and a hold that is about to lapse.

/** A day before the hold lapses, or halfway through one that lasts under two days. Undefined once it has been given. */
function warningAt({ heldUntil, hold, at }: Payment, now: number): number | undefined {
  if (heldUntil === undefined || heldUntil <= now || hold?.warned) return undefined;
  return heldUntil - Math.min(DAY, Math.ceil((heldUntil - at) / 2));
}

/** Marks the reminders whose time has come. */
export function withDueReminders(before: Book, now: number): Book {
  let book = before.disputes.length > 0 ? withDueDisputeReminders(before, now) : before;
  for (const payment of before.payments) {
    const at = warningAt(payment, now);
    if (at !== undefined && at <= now) book = amendPayment(book, payment, { hold: { ...payment.hold, warned: true } });
  }
  return book;
}

export function nextReminderAt(book: Book, now: number): number | undefined {
  const times = disputeReminderTimes(book);
  for (const payment of book.payments) {
    const at = warningAt(payment, now);
    if (at !== undefined) times.push(at);
  }
  return times.length > 0 ? Math.min(...times) : undefined;
}
