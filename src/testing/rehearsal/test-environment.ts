import type { Host } from "../../base/host.js";
import type { Provider } from "../../providers/provider.js";
import type { Subject } from "../conformance/provider-under-test.js";
import type { TestAccount } from "../conformance/test-account.js";
import type { TestClock } from "./test-clock.js";

/** The keys belong to an account that moves real money. Nothing more is sent to it. */
export class LiveAccount extends Error {
  override readonly name = "LiveAccount";
}

export interface RehearsedAccount extends TestAccount {
  /** Left out where tillbook follows no subscriptions. */
  readonly testClock?: TestClock;
}

/** A provider's test environment, reached with a user's own keys. */
export interface TestEnvironment extends Pick<Subject, "outdatedPages"> {
  /** The adapter, with stand-ins for the settings that only webhooks need, and without `orderKey` or `customerKey`. */
  provider: Provider;
  /**
   * Makes sure that no real money can move, before anything is written. Throws `LiveAccount` if it can, and an error
   * that names the cause for a refused key.
   */
  open(): Promise<RehearsedAccount>;
}

/** Takes the source's options as the settings give them, any of which may be missing. It calls nothing. */
export type TestEnvironmentOf<Options> = (options: Partial<Options>, host: Host) => TestEnvironment;
