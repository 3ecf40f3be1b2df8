import stableJson from "safe-stable-stringify";
import * as z from "zod";
import { hasActed, recordAction } from "../access/action-log.js";
import { lockPrincipal } from "../access/principal-lookup.js";
import { LIBRARY, lacksRight, may, type Principal, type Right, refundLimitIn } from "../access/rights.js";
import { sha256Hex } from "../base/derived-id.js";
import { InvalidRequest, invariant, type Refusal, refuse } from "../base/errors.js";
import { withTimeLimit } from "../base/host.js";
import { checked, idSchema, isId, textSchema } from "../base/input.js";
import type { Page } from "../base/pagination.js";
import { rfc3339, SECOND } from "../base/time.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import type { Book } from "../books/model/book.js";
import { KEY_CONFLICT, wasNeverSent } from "../books/rules/adopt-refund.js";
import { noSuchOrder } from "../books/rules/change-order.js";
import {
  type BadReceipt,
  type RefundRefusal,
  type RefundToReserve,
  reserveRefund,
} from "../books/rules/reserve-refund.js";
import { isUnsent } from "../books/rules/unsent-refunds.js";
import { refundIdOfKey } from "../books/storage/assign-refund-ids.js";
import { closeCases } from "../cases/open-and-close.js";
import { amountSchema, currencySchema } from "../money/schemas.js";
import { stepCommits, type Transact } from "../operations/commit-strategy.js";
import { afterFirstTry } from "../operations/first-try.js";
import { receiptOfWholeRefund } from "../receipts/closed-goods.js";
import { ReceiptRules } from "../receipts/refund-rules.js";
import { givenReceiptSchema } from "../receipts/validation.js";
import { sendTimesOf } from "../reconcile/refund-send-times.js";
import { hasPendingReread } from "../reconcile/reread-queues.js";
import { inserting } from "../store/bulk-writes.js";
import { ERASED } from "../store/erased.js";
import { prepared } from "../store/prepared-query.js";
import type { Tx } from "../store/tx.js";
import { abandonableFrom, whyNotAbandonable } from "./abandon-rules.js";
import {
  type ApprovalGround,
  isRequester,
  needsAnotherPerson,
  refuseApproval,
  whyNotApprover,
} from "./approval-rules.js";
import { formsOfKey } from "./erase.js";
import { mayHaveRefunds, type PaymentRef, paymentsToSearch, readPayments } from "./find-lost-refunds.js";
import { refundJobOf } from "./job-and-request-rows.js";
import { LockedRefund, orderOfRefund } from "./locked-refund.js";
import { canRefund, type RefundSources } from "./refund-sources.js";
import { isUnderWay, listRefunds, type RefundQuery, type RefundView, readRefund } from "./refund-view.js";

const READ_WAIT_MS = 5 * SECOND;

export const newRefundSchema = z.strictObject({
  orderId: idSchema,
  // To a provider, no amount means everything.
  amount: amountSchema.min(1, "must be above 0"),
  currency: currencySchema.nullish(),
  paymentId: idSchema.nullish(),
  source: idSchema.nullish().describe("Needed only where two sources use one payment id"),
  reason: textSchema.nullish().describe("Stays here; the provider never sees it"),
  receipt: givenReceiptSchema.nullish(),
  replaces: idSchema.nullish().describe("The id of the failed refund that this one makes up for, whatever its amount"),
  askApproval: z.boolean().nullish().describe("Wait for a second person, even within the requester's limit"),
  seenRefunds: z
    .int()
    .min(0)
    .nullish()
    .describe("How many refunds the order had when the requester looked. With any other number now, `refund_conflict`"),
});
export type NewRefund = z.input<typeof newRefundSchema>;
type RefundParams = z.output<typeof newRefundSchema>;

const keySchema = z.object({ idempotencyKey: idSchema });

export type CreateRefundResult =
  { ok: true; refund: RefundView; created: boolean } | RefundRefusal | Refusal<"forbidden" | "idempotency_conflict">;
export type RefundResult =
  | { ok: true; refund: RefundView }
  | (Refusal<"not_found" | "forbidden" | "refund_conflict"> & { ground?: ApprovalGround });

export const noSuchRefund = (): Refusal<"not_found"> => refuse("not_found", "There is no such refund.");
const conflict = (detail: string): Refusal<"refund_conflict"> => refuse("refund_conflict", detail);
const keyConflict = (): Refusal<"idempotency_conflict"> =>
  refuse("idempotency_conflict", "This idempotency key has been used for another request.");

export const requestWithKey = prepared((db, keys: string[]) =>
  db.selectFrom("tillbook_refund_requests").select(["refund_id", "fingerprint"]).where("idempotency_key", "in", keys),
);
const requesting = inserting("tillbook_refund_requests", [
  "refund_id",
  "order_id",
  "idempotency_key",
  "fingerprint",
  "receipt",
  "requested_by",
  "requested_at",
  "expires_at",
  "sends",
]);

/** Null and absent are the same request. What the requester had seen is no part of it. */
function fingerprintOf({ seenRefunds: _, ...params }: RefundParams): string {
  const given = Object.entries(params).filter(([, value]) => value != null);
  return sha256Hex(stableJson(given.sort(([a], [b]) => (a < b ? -1 : 1))));
}

const MONEY_FIELDS = ["amount", "currency", "source", "paymentId"] as const;
type MoneyField = (typeof MONEY_FIELDS)[number];

/** Which money the request is for, as the books take it. */
export function moneyOf(params: Pick<NewRefund, MoneyField>): Pick<RefundToReserve, MoneyField> {
  const { amount, currency, source, paymentId } = params;
  return { amount, currency: currency ?? undefined, source: source ?? undefined, paymentId: paymentId ?? undefined };
}

/** Whether the refund is what the request asks for, as far as the provider's record can tell. */
function fits(params: RefundParams, refund: Pick<RefundView, MoneyField>): boolean {
  return MONEY_FIELDS.every((field) => (params[field] ?? refund[field]) === refund[field]);
}

/** Whether the request would be refused or wait, for a reason that may not have held when it was first made. */
function isHeldUpByBooks(outcome: ReturnType<typeof reserveRefund>): boolean {
  if (outcome.ok) return outcome.book.refunds.at(-1)?.status === "awaiting_approval";
  return !["invalid_request", "unsupported", "currency_mismatch"].includes(outcome.code);
}

/** What people do with refunds. `by` is the id of the key or user that acts, whose rights are read each time. */
export class RefundService {
  private readonly transact: Transact;

  constructor(
    private readonly deps: Dependencies,
    private readonly sources: RefundSources,
    private readonly expiry: number,
  ) {
    this.transact = stepCommits(deps.database);
  }

  /** Answers once the first try has ended, or as the refund stands after ten seconds. */
  async create(input: NewRefund, idempotencyKey: string, by: string = LIBRARY.id): Promise<CreateRefundResult> {
    checked(keySchema, { idempotencyKey });
    const params = checked(newRefundSchema, input);
    let result = await this.transact((tx) => this.reserve(tx, params, idempotencyKey, by, false));
    if ("readFirst" in result) {
      await this.readFirst(result.readFirst);
      result = await this.transact((tx) => this.reserve(tx, params, idempotencyKey, by, true));
      invariant(!("readFirst" in result), "the provider is asked only once");
    }
    if (result.ok) {
      const { refund, created } = result;
      const isHeld = refund.paused && refund.status === "queued";
      return this.answer(params, created, await (isHeld ? this.afterRead(refund) : this.afterFirstTry(refund)));
    }
    // Thrown only here, since the commit may be shared with other refunds.
    if (result.code === "invalid_request") throw new InvalidRequest(result.detail);
    return result;
  }

  async get(id: string): Promise<RefundView | null> {
    return isId(id) ? this.deps.database.read((tx) => readRefund(tx, id)) : null;
  }

  list(query?: RefundQuery): Promise<Page<RefundView>> {
    return listRefunds(this.deps.database, query);
  }

  /** Waits for the first try as `create` does, unless `wait` is false. */
  async approve(id: string, by: string = LIBRARY.id, { wait = true } = {}): Promise<RefundResult> {
    const result = await this.changeRefund("approve", "refund", id, by, async (locked, approver, tx) => {
      const { refund, request } = locked;
      const isOwn = isRequester(locked, by);
      if (needsAnotherPerson(locked, by)) {
        const goesOn = refund.status !== "awaiting_approval" && refund.status !== "canceled";
        if (goesOn && (await hasActed(tx, by, "refunds.approve", id, locked.orderId))) return "unchanged";
        return refuseApproval("own_request");
      }
      // A repeat is answered with the outcome, and so is an approval that a refusal has overtaken.
      if (refund.status === "refused" || (request?.approved_by && refund.status !== "canceled")) return "unchanged";
      if (refund.status !== "awaiting_approval")
        return conflict(`The refund is ${refund.status}, and needs no approval.`);
      const ground = await whyNotApprover(tx, locked, approver);
      if (ground) return refuseApproval(ground);
      // A requester who confirms is no second person: it goes on their own rights, as it would have before.
      await Promise.all([
        locked.updateRequest({ approved_by: isOwn ? null : by, held_as: null }),
        locked.setStatus("queued"),
      ]);
      return "changed";
    });
    return result.ok && wait ? { ok: true, refund: await this.afterFirstTry(result.refund) } : result;
  }

  cancel(id: string, by: string = LIBRARY.id): Promise<RefundResult> {
    return this.changeRefund("cancel", "refund", id, by, async (locked) => {
      const { status } = locked.refund;
      if (status === "canceled") return "unchanged";
      if (!isUnsent(locked.refund))
        return conflict(`The refund is ${status}. Only one that has not been sent can be cancelled.`);
      await locked.cancel(by);
      return "changed";
    });
  }

  /** Releases a refund whose outcome stayed unknown, once the provider can no longer make it and has not. */
  async abandon(id: string, by: string = LIBRARY.id): Promise<RefundResult> {
    const obstacle = ({ refund, request }: LockedRefund): Refusal<"refund_conflict"> | "unchanged" | undefined => {
      if (refund.code === "abandoned") return "unchanged";
      if (refund.status !== "unknown")
        return conflict(`The refund is ${refund.status}. Only an unknown one can be abandoned.`);
      const source = this.sources.get(refund.source);
      if (!source?.refunder) return conflict(`Source ${refund.source} is not configured, so it cannot be read.`);
      const now = source.rereads.providerNow();
      const lapsesAt = abandonableFrom(source.refunder, sendTimesOf(request)?.lastSentAt ?? now);
      return now < lapsesAt ? conflict(`The provider may still make it. Try after ${rfc3339(lapsesAt)}.`) : undefined;
    };
    const check = async (locked: LockedRefund) => obstacle(locked) ?? "unchanged";
    const before = await this.changeRefund("abandon", "reconcile", id, by, check);
    if (!before.ok || before.refund.status !== "unknown") return before;
    const read = await this.sources.get(before.refund.source)?.rereads.readNow(before.refund.paymentId);
    return this.changeRefund("abandon", "reconcile", id, by, async (locked, _, tx) => {
      const { source, paymentId } = locked.refund;
      const sent = { id, lastSentAt: sendTimesOf(locked.request)?.lastSentAt ?? tx.now };
      const unread = whyNotAbandonable(read, sent, await hasPendingReread(tx, source, paymentId));
      const stop = obstacle(locked) ?? unread;
      if (!stop) await locked.cancel(by, "abandoned");
      return stop ?? "changed";
    });
  }

  /**
   * The sender reads before it sends. An answer that ends without the sender must be preceded by a read too, since
   * these books may have lost a refund that the provider has under this key.
   */
  private async reserve(
    tx: Tx,
    params: RefundParams,
    key: string,
    by: string,
    hasRead: boolean,
  ): Promise<CreateRefundResult | BadReceipt | { readFirst: PaymentRef[] }> {
    const { orderId, amount } = params;
    const { books, worker } = this.deps;
    const open = await books.open(tx, [orderId], false);
    const requester = await lockPrincipal(tx, by);
    if (!may(requester, "refund")) return lacksRight(requester);
    const stored = open.find(orderId);
    const readFirst = hasRead || !stored ? [] : this.searchable(stored.book);
    const fingerprint = fingerprintOf(params);
    const id = refundIdOfKey(books.rules.deriveId, key);
    const keys = formsOfKey(books.rules.deriveId, key);
    const [[earlier], [holder]] = await Promise.all([requestWithKey(tx, keys), orderOfRefund(tx, id)]);
    if (earlier) {
      const refund = await this.view(tx, earlier.refund_id);
      const isErasedAlike = earlier.fingerprint === ERASED && refund.orderId === orderId && fits(params, refund);
      if (earlier.fingerprint !== fingerprint && !isErasedAlike) return keyConflict();
      if (readFirst.length > 0 && wasNeverSent(refund) && !isUnderWay(refund)) return { readFirst };
      return { ok: true, refund, created: false };
    }
    if (holder && holder.id !== orderId) return keyConflict();
    if (!stored) return noSuchOrder();

    const expiresAt = tx.now + this.expiry;
    const keep = async (action: string, fiscal: RefundParams["receipt"]): Promise<RefundView> => {
      const receipt = fiscal ? JSON.stringify(fiscal) : null;
      const asked = { idempotency_key: key, fingerprint, receipt, requested_by: by, requested_at: tx.now };
      tx.write(requesting, { refund_id: id, order_id: orderId, ...asked, expires_at: expiresAt, sends: 0 });
      recordAction(tx, by, action, id, orderId);
      await open.save();
      return this.view(tx, id);
    };
    const purpose = { id, reason: params.reason ?? null, replaces: params.replaces ?? undefined };
    const made = stored.book.refunds.find((refund) => refund.id === id);
    if (made) {
      if (!fits(params, made)) return keyConflict();
      open.apply(orderId, { kind: "adoptRefund", ...purpose });
      return { ok: true, refund: await keep("refunds.adopt", params.receipt), created: false };
    }

    if ((params.seenRefunds ?? stored.book.refunds.length) !== stored.book.refunds.length)
      return readFirst.length > 0
        ? { readFirst }
        : conflict("The order has had another refund since it was looked at.");

    const { book: before } = stored;
    const rules = await ReceiptRules.read(tx, this.sources, before);
    const asked: RefundToReserve = {
      ...purpose,
      ...moneyOf(params),
      limitIn: (currency) => (params.askApproval ? 0 : refundLimitIn(requester, currency)),
      checkReceipt: rules.checker(amount, params.receipt),
      canRefund: (_, payment) => canRefund(this.sources, payment),
    };
    if (readFirst.length > 0 && isHeldUpByBooks(reserveRefund(stored.book, asked, tx.now))) return { readFirst };
    const reserved = open.apply(orderId, { kind: "requestRefund", ...asked });
    if (!reserved.ok) return reserved;
    const added = open.find(orderId)?.book.refunds.find((one) => one.id === id);
    invariant(added, "the refund has just been reserved");
    const receipt = params.receipt ?? (await receiptOfWholeRefund(tx, this.sources, before, rules, added));
    const refund = await keep("refunds.create", receipt);
    worker.enqueue(tx, refundJobOf(refund), refund.status === "queued" ? tx.now : expiresAt);
    return { ok: true, refund, created: true };
  }

  private searchable({ payments }: Book): PaymentRef[] {
    return payments.filter((payment) => this.sources.has(payment.source) && mayHaveRefunds(payment));
  }

  /** If it fails, the request is judged by the books as they are. Nothing is sent without the sender's own read. */
  private async readFirst(payments: PaymentRef[]): Promise<void> {
    const { host } = this.deps.database;
    await withTimeLimit(host, READ_WAIT_MS, "still reading", () => readPayments(this.sources, payments)).catch(
      () => undefined,
    );
  }

  /** A pause spares the requester the wait for the sender, but not for the news that the refund has been made. */
  private async afterRead(refund: RefundView): Promise<RefundView> {
    await this.readFirst(await this.deps.database.read((tx) => paymentsToSearch(tx, refund.orderId)));
    return (await this.get(refund.id)) ?? refund;
  }

  /** The sender's read may have found that the key had been used before. */
  private async answer(params: RefundParams, created: boolean, refund: RefundView): Promise<CreateRefundResult> {
    if (refund.status === "refused" && refund.code === KEY_CONFLICT) return keyConflict();
    if (refund.requestedBy === null) {
      // That case is for a requester who cannot be told any more.
      await this.transact((tx) => closeCases(tx, [{ kind: "provider_mismatch", subject: refund.id }]));
      return keyConflict();
    }
    return fits(params, refund) ? { ok: true, refund, created: created && !refund.adopted } : keyConflict();
  }

  private changeRefund(
    action: string,
    right: Right,
    id: string,
    by: string,
    change: (
      locked: LockedRefund,
      actor: Principal,
      tx: Tx,
    ) => Promise<"changed" | "unchanged" | Exclude<RefundResult, { ok: true }>>,
  ): Promise<RefundResult> {
    return this.deps.database.transact(async (tx) => {
      const locked = await LockedRefund.lock(tx, this.deps.books, id);
      const actor = await lockPrincipal(tx, by);
      if (!may(actor, right)) return lacksRight(actor);
      if (!locked) return noSuchRefund();
      const outcome = await change(locked, actor, tx);
      if (typeof outcome === "object") return outcome;
      if (outcome === "changed") {
        recordAction(tx, by, `refunds.${action}`, id, locked.orderId);
        this.deps.worker.enqueue(tx, refundJobOf(locked.refund));
      }
      return { ok: true, refund: await this.view(tx, id) };
    });
  }

  private async view(tx: Tx, id: string): Promise<RefundView> {
    const refund = await readRefund(tx, id);
    invariant(refund, "the refund has just been stored");
    return refund;
  }

  private afterFirstTry(refund: RefundView): Promise<RefundView> {
    const goesOn = (latest: RefundView): boolean => isUnderWay(latest) && !latest.paused;
    return afterFirstTry(this.deps, refundJobOf(refund), refund, (tx) => readRefund(tx, refund.id), goesOn);
  }
}
