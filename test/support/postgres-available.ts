import { findPostgresBinaries } from "./postgres-server.js";

/** A database that the tests may use in place of a server of their own. They make and drop schemas in it. */
export const GIVEN_POSTGRES_URL = process.env.TILLBOOK_TEST_POSTGRES_URL || undefined;

/** For `describe.skipIf`, in a suite that needs `startPostgres`. The run names what was left out, and fails in CI. */
export const CAN_START_POSTGRES = findPostgresBinaries() !== undefined;

/** Whether there is any server to test on: one that was given, or one that can be started. */
export const HAS_POSTGRES = CAN_START_POSTGRES || GIVEN_POSTGRES_URL !== undefined;
