import { InvalidRequest } from "../../src/base/errors.js";
import type { Checker } from "../checker/checker.js";
import type { Cluster } from "../world/cluster.js";
import type { Webhooks } from "../world/webhooks.js";
import type { World } from "../world/world.js";

/** What the actors act on. */
export interface Context {
  world: World;
  cluster: Cluster;
  webhooks: Webhooks;
  checker: Checker;
}

/** Does something, or nothing where there is nothing to do it to. */
export type Action = (context: Context) => unknown;

export const ORDER_AMOUNT = 6000;
export const CUSTOMER = "c-1";

/** Bad input is thrown. To a client of the API it is one more refusal. */
export function asRefusal(error: unknown): { ok: false; code: "invalid_request"; detail: string } {
  if (error instanceof InvalidRequest) return { ok: false, code: "invalid_request", detail: error.message };
  throw error;
}
