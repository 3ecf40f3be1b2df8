import type { Host } from "../base/host.js";
import type { Mode } from "../base/input.js";
import type { AddressRange, IpAddress } from "../http/ip-ranges.js";
import type { SignatureCheck } from "../http/signatures.js";
import type { Money } from "../money/money.js";
import type { Abilities } from "./abilities.js";
import type { Announcement } from "./billing.js";
import type { Snapshot } from "./payment-states.js";

export interface SourceContext {
  mode: Mode;
  /** This shop's marker in provider metadata. */
  shop: string;
  /** The shop's markers from before a rename. The set is filled when the database opens, so do not copy it. */
  formerShops?: ReadonlySet<string>;
  host: Host;
}

/** What goes in `sources`. It throws `SettingsError`, naming its own option, when it cannot start. */
export type Provider = (context: SourceContext) => Source;

export interface Delivery {
  /** Takes a lower-case name. */
  header(name: string): string | null;
  body: Uint8Array;
  /** Who sent it, as far as the trusted proxies tell; null when that is not known. */
  sender?(): IpAddress | null;
}

export type Provenance = SignatureCheck | "unsigned";

/** What tillbook should do with an event. */
export type Meaning =
  /** Here and in `unreadable`, `orderId` is the order that the event names. No body is kept for an erased order. */
  | { kind: "ignored"; orderId?: string }
  | { kind: "foreign" }
  /** Can be booked as it stands, unless a re-read of its payment is waiting. */
  | { kind: "snapshot"; orderId: string; snapshot: Snapshot }
  /**
   * Asks for the payment to be read. `orderId` is left out if this kind of object never names an order. It is null if
   * this one could but does not, which makes it foreign unless the books have it, or the invoice that it announces.
   * `lead` is a related id, which is stored and given to every later read of the payment.
   * `adverse` announces a refund, a dispute or a review, so the order does not ship until the read is done.
   */
  | {
      kind: "hint";
      reference: string;
      orderId?: string | null;
      lead?: string;
      adverse?: boolean;
      announces?: Announcement;
    }
  /** The provider asks whether it may take this money. Nothing is booked, and `answer` formats the reply. */
  | { kind: "question"; orderId: string; money: Money; pageId?: string }
  /** It is about money, but cannot be understood. */
  | { kind: "unreadable"; problem: string; orderId?: string };

export interface ParsedEvent {
  id: string;
  type: string;
  /** Null for a provider whose events do not say. */
  mode: Mode | null;
  meaning: Meaning;
}

/** Whether an order accepts a payment, or why not. */
export type Payability = "payable" | "no_such_order" | "other_amount" | "other_currency" | "not_payable";

/** The exact body that a provider demands. */
export interface ProviderAnswer {
  contentType: string;
  body: string;
}

/** The payment that an object belongs to, if it has one yet, and the order of this shop that it names, if any. */
export interface IdOwner {
  paymentId?: string;
  orderId?: string;
}

/** One configured provider account. It has no access to the database. */
export interface Source extends Abilities {
  /** Kept out of logs, errors and cases. */
  readonly secrets: readonly string[];
  /** The provider's name, if its payment ids are unique across accounts. An id is then booked under one source only. */
  readonly provider?: string;
  /**
   * The option that identifies this account. tillbook does not start if two sources have the same value. A `stable`
   * value never changes, unlike a credential that can be rotated.
   */
  readonly account?: { option: string; value: string; stable?: boolean };
  /** Every event is this shop's, so one that is ignored keeps its body. */
  readonly singleShop?: boolean;
  /** An omitted option whose default has changed. Older books with this source's payments do not start without it. */
  readonly upgradeQuestion?: { option: string; problem: string };
  /** For a provider that gives the event's kind only in the path, `/webhooks/{source}/{kind}`, which is not signed. */
  readonly kinds?: readonly string[];
  /**
   * The addresses that an unsigned provider publishes. They prove nothing, but a flood from elsewhere cannot crowd them
   * out. A source that can answer `unsigned` must have this list, even if it is empty, and `read`.
   */
  readonly usualSenders?: readonly AddressRange[];
  /**
   * The provider's time, or null until it has answered. Checkpoints and refund attempts are dated by it, so they are
   * right even if this machine's clock is wrong. A `RestClient` has such a clock.
   */
  readonly clock?: { now(): number | null };
  /** The body of every 200, in place of the verdict. A `question` gets `answer` instead. */
  readonly acknowledgement?: ProviderAnswer;
  /**
   * Checks the raw bytes, before anything is parsed. Of an `unsigned` delivery only a hint's reference is used, and
   * nothing is kept until the provider confirms it. Throws `Unreachable` when it cannot tell just now.
   */
  verify(delivery: Delivery, now: number): Provenance | Promise<Provenance>;
  /** Returns the event id of a `valid` delivery, if it is in a header that the signature covers. */
  signedId?(delivery: Delivery, now: number): string | undefined;
  /**
   * Returns a problem when the body is not an event at all. With `kinds`, the event's `type` must be `kind`. `id` is
   * the delivery's `signedId`, or on a replay that of the stored event.
   */
  parse(body: Uint8Array, now: number, kind?: string, id?: string): ParsedEvent | { problem: string };
  /**
   * For the search: says whose an id is that the books do not keep, such as a charge's. It calls the provider once at
   * most, and never for text that lacks the shape of such an id, since that may be a customer's name.
   */
  locate?(id: string): Promise<IdOwner | null>;
  /** Formats the reply to a `question`. */
  answer?(payability: Payability): ProviderAnswer;
}
