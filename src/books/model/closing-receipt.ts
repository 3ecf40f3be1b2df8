/** The state of a receipt that sets a prepayment off. An order's are stored as JSON in its row. */
export interface ClosingReceipt {
  id: string;
}
