import { signedEvent } from "../scenarios/backlog.js";
import { type Delivery, type Sale, succeededEvent } from "../stripe/events.js";

/** A source whose intake is measured. A new provider needs only an entry in the list below. */
export interface IntakeProvider {
  source: string;
  /** Starts any stand-in for its API, and answers with the settings that the server needs beyond the usual ones. */
  start?(): Promise<{ settings: Record<string, string>; close(): Promise<void> }>;
  /** The delivery that tells of the sale's payment. A stand-in learns of the payment here. */
  paid(sale: Sale): Delivery;
  /** Part of the answer to that. */
  answer: string;
  /** It books only after reading its API, so the orders are paid some time after the answers. */
  booksLater?: boolean;
}

export const stripe: IntakeProvider = { source: "stripe", paid: (sale) => succeededEvent(sale), answer: '"applied"' };

export const providers: IntakeProvider[] = [
  stripe,
  { source: "signed", paid: (sale) => signedEvent(sale, "payment.succeeded"), answer: '"applied"' },
];
