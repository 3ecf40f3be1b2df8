export const REFUND_STYLES = `
.earlier-refunds { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.5rem; padding: 0; overflow-wrap: anywhere; }
.payment-choice, .item-choice { display: grid; gap: 0.5rem; min-width: 0; margin: 0; padding: 0; border: 0; }
.payment-choice legend, .item-choice legend { margin-bottom: 0.25rem; padding: 0; font-weight: 500; }
.payment-choice label { display: grid; grid-template-columns: auto minmax(0, 1fr); align-items: center; gap: 0 0.75rem; padding: 0.5rem 0.75rem; border: 1px solid var(--line); border-radius: 8px; cursor: pointer; }
.payment-choice label:has(:checked) { border-color: var(--accent); }
.payment-choice input { grid-row: span 2; }
.item-choice { gap: 0.75rem; overflow-wrap: anywhere; }
.item-choice input { max-width: 8rem; font-variant-numeric: tabular-nums; }
.refund-amount { max-width: 14rem; font-size: 1.125rem; font-variant-numeric: tabular-nums; }
.refund-reason { white-space: pre-line; }
`;
