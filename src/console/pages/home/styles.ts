export const HOME_STYLES = `
.part { margin-top: 0.75rem; }
.part .hint { max-width: 44rem; }
.needs { display: grid; gap: 0.25rem; margin: 0 -0.5rem; padding: 0; list-style: none; }
.needs a { display: grid; grid-template-columns: 3rem minmax(0, 1fr); gap: 0 0.875rem; padding: 0.375rem 0.5rem; border-radius: 8px; text-decoration: none; }
.needs a:hover { background: var(--sunken); }
.tally { grid-row: span 2; align-self: start; padding: 0.5rem 0; border-radius: 8px; background: var(--soft); color: var(--tone); font-size: 1rem; font-weight: 600; text-align: center; }
.first-steps { display: grid; gap: 0.5rem; padding-left: 1.25rem; }
.flow { display: grid; grid-template-columns: 12rem minmax(0, 1fr); gap: 1rem; }
.flow .figures { flex-flow: column; gap: 0.5rem; }
.flow .figures > :first-child dt::before { content: "▲ " / ""; color: var(--accent); }
.flow .figures > :nth-child(2) dt::before { content: "▼ " / ""; color: var(--warning); }
.flow + details table { margin-top: 0.75rem; }
.chart { padding: 0 1rem 0 3.75rem; }
.chart svg { display: block; overflow: visible; }
.chart text { fill: var(--muted); font-size: 0.75rem; }
.chart .grid { stroke: var(--line); }
.chart .zero { stroke: var(--edge); }
.chart .day { fill: var(--muted); fill-opacity: 0; }
.chart g:hover .day { fill-opacity: 0.15; }
.chart .in { fill: var(--accent); }
.chart .out { fill: var(--warning); }
@media (max-width: 44rem) {
  .flow { grid-template-columns: minmax(0, 1fr); }
  .flow .figures { gap: 0.125rem; }
  .flow .figures > div { display: flex; align-items: baseline; justify-content: space-between; }
  .flow .figures dd { font-size: 1rem; }
  .chart { padding: 0 0.25rem 0 3.25rem; }
}
`;
