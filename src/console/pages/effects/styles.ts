export const EFFECT_STYLES = `
.undelivered { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0.375rem 1rem; max-width: 28rem; }
.undelivered > p, .undelivered > details[open] { flex: 1 0 100%; }
.undelivered details form { gap: 0.5rem; margin-top: 0.375rem; padding: 0.75rem; border-radius: 8px; background: var(--sunken); }
`;
