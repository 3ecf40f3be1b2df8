export interface ClosingReceiptTables {
  /** What was asked for. A receipt's state is in its order's row. */
  tillbook_closing_requests: {
    /** The receipt's id, which is derived from the idempotency key. */
    id: string;
    order_id: string;
    fingerprint: string;
    /** JSON. It names the customer, so it is kept only as long as a payment's receipt. */
    receipt: string | null;
    /** How often a call was cleared. Each may have reached the provider. */
    sends: number;
    /** By the provider's clock, which is the one that its keys lapse by. */
    first_sent_at: number | null;
    /** When it became certain that this request will not be sent again. */
    ended_at: number | null;
  };
}
