import type { World } from "../world/world.js";
import type { Rows } from "./table-rows.js";

interface Data {
  amount: number | null;
  paymentId?: string;
  refundId?: string;
  providerId?: string | null;
  disputeId?: string;
  status?: string;
  kind?: string;
  subscriptionId?: string;
}

/** What a notice tells of. Two that differ in this are two things to their receiver. */
function subjectOf(type: string, orderId: string | undefined, data: Data): string {
  const { amount, paymentId, refundId, providerId, disputeId, status, kind, subscriptionId } = data;
  if (type === "case.opened") return `${type} ${kind} of ${orderId}`;
  if (type.startsWith("subscription.")) return `${type} of ${subscriptionId}`;
  if (type.startsWith("payment.") || type === "order.part_paid") return `${type} of ${paymentId} in ${orderId}`;
  if (type.startsWith("refund.")) return `${type} of ${providerId ?? refundId} for ${amount} in ${orderId}`;
  if (type === "dispute.opened") return `${type} of ${disputeId}`;
  if (type === "dispute.closed") return `${type} of ${disputeId} as ${status}`;
  return `${type} of ${orderId}`;
}

/** These happen once to their subject. */
const ONCE = [
  "order.paid",
  "order.part_paid",
  "refund.succeeded",
  "payment.canceled",
  "subscription.started",
  "subscription.ended",
];

/** Every notice that was ever committed, as the world may have seen it. No restore takes that back. */
export class NoticesChecker {
  /** The ids that the feed's reader has been given. */
  readonly read = new Set<string>();
  private readonly subjects = new Map<string, string>();
  private readonly ids = new Map<string, string>();

  constructor(private readonly world: World) {}

  check(before: Rows, rows: Rows, node: string): void {
    if (rows.notices === before.notices) return;
    const { history } = this.world;
    const old = new Set(before.notices.map(({ id }) => id));
    for (const { id, type, order_seq, data } of rows.notices.filter(({ id }) => !old.has(id))) {
      const order = rows.orders.find(({ seq }) => seq === order_seq);
      const told = JSON.parse(data) as Data;
      const subject = subjectOf(type, order?.id, told);
      const [formerSubject, formerId = id] = [this.subjects.get(id), this.ids.get(subject)];
      if (formerSubject === subject) history.record(node, "notice raised again", `${id}, ${subject}`);
      else if (formerSubject) history.fail(8, `${id} was the id of ${formerSubject}, and is now that of ${subject}`);
      // A payment that a person has moved away and back is a part again.
      const cameBack = type === "order.part_paid" && this.ids.has(subjectOf("payment.moved", order?.id, told));
      if (formerId !== id && ONCE.includes(type) && !cameBack)
        history.fail(8, `${subject} was raised as ${formerId} and as ${id}`);
      this.subjects.set(id, subject);
      this.ids.set(subject, id);
    }
  }

  wasEverPaid(orderId: string): boolean {
    return this.ids.has(`order.paid of ${orderId}`);
  }

  /** The reader has come to the end of the feed. `rows` are from before it began. */
  checkRead({ notices }: Rows): void {
    const missed = notices.find(({ id }) => !this.read.has(id));
    if (missed) this.world.history.fail("progress", `the feed's reader has missed ${missed.type} ${missed.id}`);
  }
}
