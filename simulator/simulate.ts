import { followRefund } from "./actors/banks.js";
import { register } from "./actors/selling/closing-receipts.js";
import { Checker } from "./checker/checker.js";
import { SharedPostgres } from "./postgres/database.js";
import type { Profile } from "./providers/profile.js";
import { runScenario } from "./scenario.js";
import { Cluster } from "./world/cluster.js";
import { sharedSqlite } from "./world/database.js";
import type { History } from "./world/history.js";
import { ProviderCalls } from "./world/provider-calls.js";
import { Webhooks } from "./world/webhooks.js";
import { World } from "./world/world.js";

/** Many times what the longest sound history takes. */
const MAX_STEPS = 100_000;

/** Plays one seed's history, up to its end or its first violation. Without `postgresUrl`, on SQLite. */
export async function simulate(profile: Profile, seed: number, postgresUrl?: string): Promise<History> {
  const world = new World(profile, seed);
  const { clock, history } = world;
  const database = await (postgresUrl ? SharedPostgres.create(world, postgresUrl) : sharedSqlite());
  const checker = new Checker(world);
  const calls = new ProviderCalls(world, checker, () => cluster.blackOut());
  const cluster: Cluster = new Cluster(world, database, checker, (node, url, init) => calls.call(node, url, init));
  const webhooks = new Webhooks(world, cluster, checker.deliveries);

  // In a real process, a rejection that nobody handles would be the end.
  const onException = (error: unknown): void =>
    history.fail("exception", error instanceof Error ? (error.stack ?? error.message) : String(error));
  process.on("unhandledRejection", onException);
  let ended = false;
  clock.after(0, () => {
    void runScenario({ world, cluster, webhooks, checker }, database).then(() => {
      ended = true;
    });
  });
  while (!ended && !history.violation) {
    if (!(await clock.tick()) || clock.step > MAX_STEPS) history.fail("progress", "the history never comes to rest");
    if (database.catchUp) await database.catchUp();
    for (const refund of checker.lookAtProvider()) void followRefund(world, refund);
    for (const { id } of checker.receipts.look()) void register(world, id);
    webhooks.collect();
  }
  await database.close();
  process.off("unhandledRejection", onException);
  return history;
}
