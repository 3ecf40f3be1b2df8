export const ORDER_STYLES = `
#outcomes td { overflow-wrap: break-word; }
#outcomes td > p { max-width: 24rem; overflow-wrap: anywhere; }
#outcomes td > * + p { margin-top: 0.25rem; }
.timeline { padding: 0; list-style: none; }
.timeline li { position: relative; display: flex; justify-content: space-between; gap: 0 1rem; margin-left: 0.375rem; padding: 0 0 0.75rem 1.25rem; border-left: 1px solid var(--line); overflow-wrap: anywhere; }
.timeline li:last-child { padding-bottom: 0; border-color: transparent; }
.timeline li::before { content: ""; position: absolute; top: 0.3125rem; left: -6px; width: 11px; height: 11px; border: 2px solid var(--tone); border-radius: 50%; background: var(--surface); }
.timeline .major::before { background: var(--tone); }
.timeline time { color: var(--muted); font-size: 0.8125rem; }
@media (max-width: 40rem) { .timeline li { flex-direction: column; } }
`;
