import type { HoldOperation } from "../../../books/model/hold.js";
import { path } from "../../page.js";

export function holdPath(orderId: string, { source, id }: { source: string; id: string }, kind: HoldOperation["kind"]) {
  return path`/orders/${orderId}/holds/${source}/${id}/${kind}`;
}
