export const MAX_BODY_BYTES = 2 * 1024 * 1024;
export const MAX_ID_LENGTH = 255;
export const MAX_TEXT_LENGTH = 2000;
export const MAX_PAGE_SIZE = 500;
/** Deliveries that may wait for a commit, by count and by weight, before the answer is `busy`. */
export const MAX_WAITING_DELIVERIES = 10_000;
export const MAX_WAITING_BYTES = 64 * 1024 * 1024;
/** Journal lines kept of rejected deliveries. Lines of accepted ones are all kept. */
export const MAX_REJECTED_LINES = 10_000;
