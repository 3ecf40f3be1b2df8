import type { Host } from "../base/host.js";
import type { Mode } from "../base/input.js";
import type { SignatureCheck } from "../http/signatures.js";
import type { Abilities } from "./abilities.js";
import type { Snapshot } from "./facts.js";

export interface SourceContext {
  mode: Mode;
  /** This shop's marker in provider metadata. */
  shop: string;
  host: Host;
}

/** What goes in `sources`. It throws `SettingsError`, naming its own option, when it cannot start. */
export type Provider = (context: SourceContext) => Source;

export interface Delivery {
  /** Takes a lower-case name. */
  header(name: string): string | null;
  body: Uint8Array;
}

/** What an event says about money. */
export type Meaning =
  | { kind: "ignored" }
  | { kind: "foreign" }
  /** Can be booked as it stands, unless a re-read of its payment is waiting. */
  | { kind: "snapshot"; orderId: string; snapshot: Snapshot }
  /**
   * Only says that the payment should be read. `orderId` is left out if such an object never names an order.
   * Null means that this one could and does not, which makes it foreign unless the books know the payment.
   */
  | { kind: "hint"; reference: string; orderId?: string | null }
  /** It is about money, but cannot be understood. */
  | { kind: "unreadable"; problem: string };

export interface ParsedEvent {
  id: string;
  type: string;
  /** Null for a provider whose events do not say. */
  mode: Mode | null;
  meaning: Meaning;
}

/** One configured provider account. It has no access to the database. */
export interface Source extends Abilities {
  /** Kept out of logs, errors and cases. */
  readonly secrets: readonly string[];
  /** Checks the raw bytes, before anything is parsed. */
  verify(delivery: Delivery, now: number): SignatureCheck | Promise<SignatureCheck>;
  /** Answers with the problem when the body is not an event at all. */
  parse(body: Uint8Array, now: number): ParsedEvent | { problem: string };
}

export const SHOP_KEY = "tillbook_shop";
export const ORDER_KEY = "tillbook_order";
export const REFUND_KEY = "tillbook_refund";
