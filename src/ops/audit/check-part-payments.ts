import type { Book } from "../../books/model/book.js";
import type { OrderRows } from "./read-order-rows.js";
import type { Violation } from "./violations.js";

/** Each payment's mark agrees with the order's `order.part_paid` notices. */
export function* checkPartNotices(book: Book, notices: OrderRows["notices"]): Generator<Violation> {
  for (const { source, id, partNoticed, movedFrom } of book.payments) {
    const { length } = notices.filter(
      ({ type, data }) => type === "order.part_paid" && data?.paymentId === id && data.source === source,
    );
    // One that has left the order and come back is announced anew.
    const isSound = movedFrom === undefined ? length === Number(partNoticed === true) : length > 0 || !partNoticed;
    if (isSound) continue;
    const mark = partNoticed ? "is" : "is not";
    const summary = `Order ${book.id} has order.part_paid ${length} times for payment ${id}, which ${mark} marked as announced.`;
    yield { check: "order_paid", summary };
  }
}
