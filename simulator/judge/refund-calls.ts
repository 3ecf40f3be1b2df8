import type { Call } from "../../src/sandbox/testing.js";
import type { World } from "../world/world.js";
import { type Commit, isLive, leftOf, NO_ROWS, type Rows, total } from "./rows.js";
import type { Setting } from "./setting.js";
import type { Truth } from "./truth.js";

export interface Rights {
  role: "admin" | "finance" | "support" | "viewer";
  limit: number;
}

export interface Member {
  id: string;
  name: string;
  isKey?: boolean;
  /** As the owner has given them. */
  rights: Setting<Rights>;
}

/** A refund as its requester asked for it. */
interface Wish {
  paymentId: string;
  amount: number;
  /** The failed refund that it makes up for. */
  replaces?: string;
  requester: Member;
  /** Those who have tried to approve it. */
  approvers: Set<Member>;
}

interface Request {
  wish: Wish;
  storedAt: number;
  /** The step of the commit that stored it, or that last cleared a call. The next call needs a read after that. */
  since: number;
  firstCall?: { at: number; text: string };
}

/** Judges each call for a refund as it leaves its node: invariant 7, and the sender's half of 6. */
export class RefundCallsJudge {
  readonly team: Member[] = [];
  /** By the client's idempotency key. */
  readonly wishes = new Map<string, Wish>();
  private readonly requests = new Map<string, Request>();
  private readonly revokedIn = new Map<Member, number>();
  private readonly lastRead = new Map<string, number>();
  private rows = NO_ROWS;

  constructor(
    private readonly world: World,
    private readonly truth: Truth,
  ) {}

  check({ rows, at, step }: Commit): void {
    this.rows = rows;
    for (const { refund_id, idempotency_key } of rows.refund_requests) {
      if (this.requests.has(refund_id)) continue;
      const wish = this.wishes.get(idempotency_key);
      if (!wish || [...this.requests.values()].some((request) => request.wish === wish)) {
        this.world.history.fail(6, `${refund_id} is not the one refund of a request (${idempotency_key})`);
      } else {
        this.requests.set(refund_id, { wish, storedAt: at, since: step });
      }
    }
  }

  acknowledged(key: string, refundId: string): void {
    if (this.requests.get(refundId)?.wish === this.wishes.get(key)) return;
    this.world.history.fail(6, `${key} was answered with ${refundId}, which is not stored as its refund`);
  }

  wishOf(refundId: string): Wish | undefined {
    return this.requests.get(refundId)?.wish;
  }

  revoked(member: Member): void {
    if (!this.revokedIn.has(member)) this.revokedIn.set(member, this.world.clock.step);
  }

  /** A node has received a payment's refunds, as the provider listed them in `step`. */
  refundsRead(paymentId: string, step: number): void {
    this.lastRead.set(paymentId, Math.max(step, this.lastRead.get(paymentId) ?? 0));
  }

  /** Refunds that are still unknown, though the provider has forgotten their key. */
  countLapsedKeys(): void {
    const { clock, history, profile } = this.world;
    for (const { id, status } of this.rows.refunds) {
      const sentAt = this.requests.get(id)?.firstCall?.at ?? clock.now;
      if (status === "unknown" && clock.now - sentAt >= profile.subject.keyLifetime)
        history.tell("provider", "idempotency key lapsed", id);
    }
  }

  /** Answers with the refund's id. */
  refundLeaves(node: string, commit: Commit | undefined, sent: Call): string {
    const { clock, history, profile } = this.world;
    const { id, key, paymentId, amount } = profile.refundAskedBy(sent);
    const request = this.requests.get(id);
    history.tell(node, request?.firstCall ? "refund sent again" : "refund sent", id);
    if (paymentId !== request?.wish.paymentId || amount !== request.wish.amount) {
      history.fail(6, `nobody asked for this refund: ${sent.body}`);
      return id;
    }
    if (!key) history.fail(6, `${id} was sent without a key`);
    const call = { at: clock.now, text: `${key} ${sent.path} ${sent.body}` };
    request.firstCall ??= call;
    if (call.text !== request.firstCall.text) history.fail(6, `${id} was sent again with another key or parameters`);
    if (call.at - request.firstCall.at >= profile.subject.keyLifetime)
      history.fail(6, `${id} was sent again after its key lapsed`);

    const objection = commit ? this.objectionTo(id, request, commit) : "no commit came directly before the call";
    if (objection) history.fail(7, `${id} was sent, though ${objection}`);
    request.since = Math.max(request.since, commit?.step ?? 0);
    return id;
  }

  private objectionTo(id: string, { wish, storedAt, since }: Request, commit: Commit): string | undefined {
    const { rows, at, step } = commit;
    const { paymentId } = wish;
    const refund = rows.refunds.find((row) => row.id === id);
    if (refund?.status !== "unknown") return `the commit before the call left it ${refund?.status}`;
    if (at >= storedAt + this.world.plan.refundExpiry + this.world.clock.leeway) return "it had expired";

    const approverId = rows.refund_requests.find(({ refund_id }) => refund_id === id)?.approved_by;
    const approver = [...wish.approvers].find((member) => member.id === approverId && member !== wish.requester);
    if (approverId && !approver) return "no second person had approved it";
    const decider = approver ?? wish.requester;
    const revoked = [wish.requester, decider].find((member) => this.isRevoked(member, rows, step));
    if (revoked) return `${revoked.name}'s rights had been revoked`;
    const demoted = [wish.requester, decider].find(({ rights }) =>
      rights.during(step).every(({ role }) => role === "viewer"),
    );
    if (demoted) return `${demoted.name} had been made a viewer`;
    const { order_seq, currency } = refund;
    const sent = total(rows.refunds, (row) => row.order_seq === order_seq && row.currency === currency && isLive(row));
    if (decider.rights.during(step).every(({ limit }) => sent > limit))
      return `the order's refunds of ${sent} pass ${decider.name}'s limit`;

    // A node that stalled on its way here may have been overtaken by another's try.
    if (since < step) {
      if ((this.lastRead.get(paymentId) ?? 0) < since) return "its payment had not been read first";
      const missed = this.truth.missingFrom(rows, paymentId, ({ shownStep }) => shownStep < since);
      if (missed) return `the books lacked ${missed}, which a fresh read would have shown`;
    }
    if (rows.disputes.some((row) => row.payment_id === paymentId && row.status === "open"))
      return "a chargeback was open";
    return leftOf(rows, paymentId) < 0 ? "its payment had too little left" : undefined;
  }

  private isRevoked(member: Member, { principals }: Rows, step: number): boolean {
    const acknowledged = (this.revokedIn.get(member) ?? step) < step;
    return acknowledged || principals.some(({ id, revoked_at }) => id === member.id && revoked_at !== null);
  }
}
