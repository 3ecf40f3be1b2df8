/** What tillbook itself has done about a payment's hold. It is stored as JSON beside the payment. */
export interface HoldRecord {
  /** `payment.expiring` has been raised. */
  warned?: boolean;
}
