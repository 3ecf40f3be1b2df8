export const JOURNAL_STYLES = `
@media (min-width: 70.01rem) { td > .id.event { max-width: 18rem; } }
`;
