import type { NoticeData, NoticeType } from "./notice.js";

/** A shop whose orders do not reach tillbook gets such a case for every sale, and must still hear of the others. */
export function comesInFloods({ type, data }: { type: NoticeType; data: NoticeData }): boolean {
  return type === "case.opened" && data.kind === "unmatched_payment";
}
