export const STATEMENT_STYLES = `
.sums .list { gap: 0.25rem; }
.sums .list > div { grid-template-columns: auto minmax(0, 1fr); }
.sums dd { text-align: right; font-variant-numeric: tabular-nums; }
.sums .list > :last-child { margin-top: 0.25rem; padding-top: 0.5rem; border-top: 1px solid var(--line); font-weight: 600; }
.sums .list > :last-child dt { color: inherit; }
.currencies { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 17rem), 1fr)); gap: 1rem; }
`;
