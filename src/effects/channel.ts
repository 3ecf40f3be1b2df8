import type { Notice } from "../outbox/notice.js";
import type { Tx } from "../store/tx.js";

/** One try at delivering a notice. It throws when the other side has not taken it. */
export type Attempt =
  | { send(): Promise<void> }
  /** Runs inside the commit that marks the effect done, so that both happen or neither. */
  | { within(tx: Tx): Promise<void> };

export interface Channel {
  readonly name: string;
  /** How many orders it may be serving at once. */
  readonly concurrency: number;
  attempt(notice: Notice): Attempt;
}
