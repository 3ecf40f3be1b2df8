import * as z from "zod";
import { checked, isId } from "../base/input.js";
import { rfc3339OrNull } from "../base/time.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import type { Book, Payment } from "../books/model/book.js";
import type { HoldOperation } from "../books/model/hold.js";
import { amountAfterCapture, startHoldOperation } from "../books/rules/hold-operations.js";
import type { HoldGround } from "../books/rules/hold-refusals.js";
import { readBook } from "../books/storage/load.js";
import type { Money } from "../money/money.js";
import { amountSchema } from "../money/schemas.js";
import type { Receipt, ReceiptItem } from "../providers/capabilities.js";
import { ReceiptRules } from "../receipts/refund-rules.js";
import { receiptForReturn, returnableItems } from "../receipts/returnable-items.js";
import { asIfCaptured, readHold } from "./locate.js";
import type { HoldSource } from "./sender.js";

/** A payment that holds money, and what can be done with it. */
export interface OpenHold extends Money {
  source: string;
  id: string;
  until: string | null;
  /** Why it cannot be captured, or released, as the books now stand. */
  obstacles: Record<HoldOperation["kind"], HoldGround | null>;
  /** A smaller capture must list what is sold. */
  partNeedsReceipt: boolean;
  /** The lines of the receipt that it was made with, if tillbook has that. */
  items: ReceiptItem[] | null;
}

const partSchema = z.strictObject({ amount: amountSchema.optional(), quantities: z.array(z.string()).optional() });
/** `quantities` has decimal text for each of the hold's `items`. An `amount` is divided among them. */
export type CapturePart = z.input<typeof partSchema>;

export interface CapturePreview {
  amount: number;
  /** What to pass to `capture`. Null where it needs none. */
  receipt: Receipt | null;
  items: ReceiptItem[];
  /** The order's amount once the capture is confirmed. */
  orderAmount: number;
}

/** What a form needs to offer a capture or a release. Nothing here changes anything, or calls the provider. */
export class HoldPreviews {
  constructor(
    private readonly deps: Pick<Dependencies, "database" | "names">,
    private readonly sources: ReadonlyMap<string, HoldSource>,
  ) {}

  async holds(orderId: string): Promise<OpenHold[]> {
    return this.deps.database.read(async (tx) => {
      const book = (await readBook(tx, orderId))?.book;
      const payments = book?.payments.filter(({ held }) => held > 0) ?? [];
      if (!book || payments.length === 0) return [];
      const rules = await ReceiptRules.read(tx, this.sources, book);
      return payments.map((payment) => {
        const { source, id, held: amount, currency, heldUntil = null } = payment;
        const original = rules.original(asIfCaptured(payment));
        return {
          ...{ source, id, amount, currency, until: rfc3339OrNull(heldUntil) },
          obstacles: {
            capture: this.obstacle(book, payment, "capture"),
            release: this.obstacle(book, payment, "release"),
          },
          partNeedsReceipt: rules.partNeedsReceipt(asIfCaptured(payment)),
          items: original?.receipts.items(original.receipt, currency) ?? null,
        };
      });
    });
  }

  /** Null unless the payment is a hold, and the part comes to something that it holds. */
  async previewCapture(source: string, id: string, part: CapturePart): Promise<CapturePreview | null> {
    const { amount: wanted, quantities } = checked(partSchema, part);
    if (!isId(source) || !isId(id)) return null;
    return this.deps.database.read(async (tx) => {
      const found = await readHold(tx, this.deps.names.stored(source), id);
      if (!found?.book.terms) return null;
      const { book, payment } = found;
      const { currency, held } = payment;
      const original = (await ReceiptRules.read(tx, this.sources, book)).original(asIfCaptured(payment));
      const lines = original && returnableItems(original.receipts, original.receipt, [], currency);
      const whole = lines?.map(({ quantity }) => quantity) ?? [];
      // The receipt of what is sold is a choice of the first one's lines, as that of what is returned would be.
      const sold =
        original &&
        lines &&
        receiptForReturn(original, lines, { quantities: quantities ?? whole, amount: wanted, currency });
      const amount = sold?.amount ?? wanted ?? held;
      if (amount === 0 || amount > held || (wanted ?? amount) !== amount) return null;
      return {
        amount,
        receipt: sold && amount < held ? sold.receipt : null,
        items: (sold && original?.receipts.items(sold.receipt, currency)) ?? [],
        orderAmount: amountAfterCapture(book, payment, amount) ?? found.book.terms.amount,
      };
    });
  }

  private obstacle(
    book: Book,
    { source, id: paymentId }: Payment,
    operation: HoldOperation["kind"],
  ): HoldGround | null {
    if (!this.sources.has(source)) return "no_holds";
    const tried = startHoldOperation(book, { id: "preview", operation, source, paymentId });
    return tried.ok ? null : tried.ground;
  }
}
