export const MEMBER_STYLES = `
.roles { display: grid; gap: 0.5rem; min-width: 0; margin: 0; padding: 0; border: 0; }
.roles legend { margin-bottom: 0.375rem; padding: 0; font-weight: 500; }
.roles label { display: grid; grid-template-columns: auto minmax(0, 1fr); align-items: start; gap: 0.625rem; cursor: pointer; }
.roles input { margin-top: 0.125rem; }
.roles .hint { display: block; }
.secret { user-select: all; font-size: 1rem; }
`;
