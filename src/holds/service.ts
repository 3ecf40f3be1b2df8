import stableJson from "safe-stable-stringify";
import * as z from "zod";
import { recordAction } from "../access/action-log.js";
import { lockPrincipal } from "../access/principal-lookup.js";
import { LIBRARY, lacksRight, may } from "../access/rights.js";
import { sha256Hex } from "../base/derived-id.js";
import { InvalidRequest, invariant, type Refusal } from "../base/errors.js";
import { checked, idSchema, isId } from "../base/input.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import type { Book } from "../books/model/book.js";
import { type HoldOperation, isUnderWay, operationUnderWay } from "../books/model/hold.js";
import { type Order, viewOrder } from "../books/orders/view.js";
import { findOperation, startHoldOperation } from "../books/rules/hold-operations.js";
import { type HoldGround, type HoldRefusal, refuseHold } from "../books/rules/hold-refusals.js";
import { amountSchema } from "../money/schemas.js";
import { afterFirstTry } from "../operations/first-try.js";
import type { Receipt } from "../providers/capabilities.js";
import { ReceiptRules } from "../receipts/refund-rules.js";
import { givenReceiptSchema } from "../receipts/validation.js";
import { ERASED } from "../store/erased.js";
import type { Tx } from "../store/tx.js";
import { asIfCaptured, type LocatedPayment, lockHold, readHold } from "./locate.js";
import { addRequest, type HoldRequestRow, holdJobOf, readRequest } from "./requests.js";
import type { HoldSource } from "./sender.js";

export const captureSchema = z.strictObject({
  amount: amountSchema
    .min(1, "must be above 0. To take nothing, release the hold")
    .nullish()
    .describe("What to take. The rest of the hold is released. Left out, all of it is taken"),
  receipt: givenReceiptSchema.nullish(),
});
const keyedCaptureSchema = captureSchema.extend({ idempotencyKey: idSchema });
const releaseSchema = z.strictObject({ idempotencyKey: idSchema.nullish() });
export type CaptureInput = z.input<typeof keyedCaptureSchema>;
export type ReleaseInput = z.input<typeof releaseSchema>;

/** The payment's `hold.operation` says whether the provider has confirmed it yet. */
export type HoldResult =
  | { ok: true; order: Order }
  | HoldRefusal<Exclude<HoldGround, "above_hold">>
  | (Refusal<"forbidden"> & { ground?: undefined });

interface Asked {
  kind: HoldOperation["kind"];
  source: string;
  paymentId: string;
  key: string | undefined;
  amount?: number;
  receipt?: Receipt;
}

/** `operationId` is left out where there is nothing to do. */
type Stored = { ok: true; book: Book; operationId?: string } | Exclude<HoldResult, { ok: true }>;

const digestOf = (receipt: Receipt | undefined): string | null => (receipt ? sha256Hex(stableJson(receipt)) : null);

/** Whether it is the request that the operation was stored for. An erased receipt is not compared. */
function repeats(asked: Asked, request: HoldRequestRow, { book, payment }: LocatedPayment): boolean {
  const found = findOperation(book, request.id);
  // The rest of a hold whose captures have their own ids leaves the books when it is released.
  if (!found) return asked.kind === "release" && request.payment_id === asked.paymentId;
  if (found.payment !== payment || found.operation.kind !== asked.kind) return false;
  const { kind, amount, held } = found.operation;
  const isSameReceipt = request.receipt_digest === ERASED || request.receipt_digest === digestOf(asked.receipt);
  return isSameReceipt && (kind === "release" || (asked.amount ?? held) === amount);
}

/** Captures and releases holds. `by` is the id of the key or user that acts, whose rights are read each time. */
export class HoldService {
  constructor(
    private readonly deps: Dependencies,
    private readonly sources: ReadonlyMap<string, HoldSource>,
  ) {}

  /** Takes all of a hold or a part, and lets the rest go. It waits up to ten seconds for the provider. */
  async capture(source: string, paymentId: string, input: CaptureInput, by: string = LIBRARY.id): Promise<HoldResult> {
    const { amount, receipt, idempotencyKey: key } = checked(keyedCaptureSchema, input ?? {});
    const money = { amount: amount ?? undefined, receipt: receipt ?? undefined };
    return this.request({ kind: "capture", source, paymentId, key, ...money }, by);
  }

  /** Lets all of a hold go. It needs no key, since a hold can be released only once. */
  async release(source: string, paymentId: string, input?: ReleaseInput, by: string = LIBRARY.id): Promise<HoldResult> {
    const key = checked(releaseSchema, input ?? {}).idempotencyKey ?? undefined;
    return this.request({ kind: "release", source, paymentId, key }, by);
  }

  private async request(given: Asked, by: string): Promise<HoldResult> {
    const { database, names } = this.deps;
    if (!isId(given.source) || !isId(given.paymentId)) return refuseHold("no_payment");
    const asked = { ...given, source: names.stored(given.source) };
    const { source, paymentId } = asked;
    const store = () => database.transact((tx) => this.store(tx, asked, by));
    let stored = await store();
    if (!stored.ok && stored.ground === "not_held") {
      // The buyer can be back at the shop before the event that tells of their hold.
      await this.sources.get(source)?.rereads.readNow(paymentId);
      stored = await store();
    }
    if (!stored.ok) return stored;
    const { book, operationId } = stored;
    return operationId === undefined ? this.answer(book) : this.outcome(source, paymentId, operationId, book);
  }

  /** What a repeat of the request with this key would be told. Null if the key has not been used. */
  async withKey(idempotencyKey: string): Promise<HoldResult | null> {
    const id = this.idOfKey(idempotencyKey);
    const found = await this.deps.database.read(async (tx) => {
      const request = await readRequest(tx, id);
      return request && readHold(tx, request.source, request.payment_id);
    });
    return found ? this.outcome(found.payment.source, found.payment.id, id, found.book) : null;
  }

  /** It is also the key at the provider, so books that have forgotten a request still send it under the same one. */
  private idOfKey(key: string): string {
    return this.deps.books.rules.deriveId("hop", key);
  }

  private async outcome(source: string, paymentId: string, id: string, stored: Book): Promise<HoldResult> {
    const isAwaited = (book: Book): boolean => {
      const found = findOperation(book, id);
      // A capture that is pending at the provider can stay so for days.
      return found !== undefined && isUnderWay(found.operation) && found.payment.held > 0;
    };
    const look = async (tx: Tx) => (await readHold(tx, source, paymentId))?.book ?? null;
    const book = await afterFirstTry(this.deps, holdJobOf(source, id), stored, look, isAwaited);
    const { failure, code } = findOperation(book, id)?.operation ?? {};
    return failure ? refuseHold(failure, code && `The provider refused: ${code}`) : this.answer(book);
  }

  private answer(book: Book): HoldResult {
    const order = viewOrder(book, this.deps.shop);
    return order ? { ok: true, order } : refuseHold("no_order");
  }

  /** One commit stores the operation, its request, its job and who asked. */
  private async store(tx: Tx, asked: Asked, by: string): Promise<Stored> {
    const { books, worker } = this.deps;
    const { kind, source, key, receipt } = asked;
    const locked = await lockHold(tx, books, source, asked.paymentId);
    const requester = await lockPrincipal(tx, by);
    if (!may(requester, "capture")) return lacksRight(requester);
    if (!locked) {
      const isKnown = this.deps.sources.has(source);
      return refuseHold("no_payment", isKnown ? undefined : `There is no such payment, and no source named ${source}.`);
    }
    const { open, book, payment } = locked;

    const id = key === undefined ? tx.newId("hop") : this.idOfKey(key);
    const earlier = await readRequest(tx, id);
    if (earlier)
      return repeats(asked, earlier, locked) ? { ok: true, book, operationId: id } : refuseHold("key_reused");
    const underWay = operationUnderWay(payment);
    if (kind === "release" && underWay?.kind === kind) return { ok: true, book, operationId: underWay.id };
    if (kind === "release" && payment.status === "canceled" && !payment.manual) return { ok: true, book };
    if (!this.sources.has(source) || payment.manual) return refuseHold("no_holds");

    const fact = { id, operation: kind, source, paymentId: payment.id, amount: asked.amount };
    const tried = startHoldOperation(book, fact);
    if (!tried.ok && tried.ground === "above_hold") throw new InvalidRequest(tried.detail);
    if (!tried.ok) return tried as Stored;
    const held = findOperation(tried.book, id)?.operation.held ?? payment.held;
    const amount = asked.amount ?? held;
    if (kind === "capture") {
      const rules = await ReceiptRules.read(tx, this.sources, book);
      const fault = rules.checker(amount, receipt)(asIfCaptured({ ...payment, held }));
      if (fault?.code === "invalid_request") throw new InvalidRequest(fault.detail);
      if (fault) return refuseHold("receipt_required");
    }

    const started = open.apply(book.id, { kind: "startHoldOperation", ...fact });
    invariant(started.ok, "a rule agrees with itself");
    const receipts = { receipt: receipt ? JSON.stringify(receipt) : null, receipt_digest: digestOf(receipt) };
    await addRequest(tx, { id, source, payment_id: payment.id, ...receipts, requested_by: by });
    const { currency } = payment;
    const before = amount < held ? { money: { amount: held, currency } } : undefined;
    recordAction(tx, by, `payments.${kind}`, payment.id, book.id, null, {
      before,
      after: { money: { amount, currency } },
    });
    await open.save();
    worker.enqueue(tx, holdJobOf(source, id));
    return { ok: true, book: started.book, operationId: id };
  }
}
