export interface HoldTables {
  /** What sending a capture or a release needs. Its amount and its status are in its payment's `hold`. */
  tillbook_hold_requests: {
    /** The operation's id, which is derived from its idempotency key. */
    id: string;
    source: string;
    /** The id of the hold, which its capture may not share. */
    payment_id: string;
    /** Kept only until the operation ends. */
    receipt: string | null;
    /** Tells a repeat from another request under the same key. */
    receipt_digest: string | null;
    requested_by: string;
    /** The database's incarnation when it was accepted. */
    accepted_in: string | null;
    /** How often a call was cleared. Each may have reached the provider. */
    sends: number;
    /** Both by the provider's clock. */
    first_sent_at: number | null;
    last_sent_at: number | null;
  };
}
