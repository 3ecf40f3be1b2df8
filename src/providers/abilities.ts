import type {
  CheckoutRequest,
  Checkup,
  Declined,
  MadePage,
  Pages,
  ReadContext,
  Reading,
  Receipts,
  Refunder,
  SweepList,
} from "./capabilities.js";
import type { ClosingReceipts } from "./closing-receipts.js";
import type { Holds } from "./holds.js";

/** All that a source may be able to do besides taking webhooks. */
export interface Abilities {
  /** Takes a payment's id, or a reference from one of this source's hints or list entries. */
  read?(reference: string, context?: ReadContext): Promise<Reading>;
  /** How soon a pending object is polled, for a provider that does not announce every outcome. Default an hour. */
  readonly pollAfter?: number;
  /** Takes the money of an `approved` reading, or holds it if the reading says `hold`. A repeat must not do so twice. */
  capture?(reference: string, approved?: { hold?: boolean }): Promise<{ kind: "made"; paymentId: string } | Declined>;
  readonly receipts?: Receipts;
  readonly lists?: readonly SweepList[];
  checkout?(request: CheckoutRequest): Promise<MadePage | Declined>;
  /** Throws `InvalidRequest` for a request that `checkout` cannot pass on, and calls nobody. Needed for `providerOptions`. */
  checkCheckout?(request: CheckoutRequest): void;
  /** Whether `checkout` passes a shipping address on. */
  readonly takesShipping?: boolean;
  readonly pages?: Pages;
  readonly refunds?: Refunder;
  readonly holds?: Holds;
  readonly closingReceipts?: ClosingReceipts;
  /** Checks the account's set-up, and changes nothing. `webhookPath` is how the webhook's URL should end. */
  checkup?(webhookPath: string, use?: { billing: boolean }): Promise<Checkup>;
}
