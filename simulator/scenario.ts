import type { Store } from "../src/store/store.js";
import { runFirstAction, scatterActions } from "./actors/action-mix.js";
import { createStaff } from "./actors/admins.js";
import { repeatEveryRequest } from "./actors/after-restore.js";
import { payInEveryTab } from "./actors/checkout-pages.js";
import type { Context } from "./actors/context.js";
import { scatterCorrections } from "./actors/corrections.js";
import { buy } from "./actors/customers.js";
import { eraseCustomer } from "./actors/erasure.js";
import { FeedReader } from "./actors/feed-reader.js";
import { checkLabels } from "./actors/metadata-edits.js";
import { pauseForAWhile, resumeForGood } from "./actors/refund-pauses.js";
import { finishSelling, sell } from "./actors/selling/flows.js";
import { abandonRefunds, followFailedRefund, refundInDashboard, requestRefund, startSweep } from "./actors/staff.js";
import { HOUR, MINUTE, SECOND, START } from "./world/clock.js";
import type { SharedDatabase } from "./world/database.js";
import { disturbMachines } from "./world/machine-faults.js";
import { restoreAtRandom } from "./world/restores.js";
import { SHOP_TABLE } from "./world/shop-handlers.js";

const ACTING = 45 * SECOND;
/** Faults go on after the last action, to strike what follows from it. */
const AFTERMATH = 45 * SECOND;
/** Enough for a payment without an order to get its case. */
const QUIET = 11 * MINUTE;
const SETTLE_LIMIT = 2 * HOUR;

/** The course of every history: a storm of actions and faults, perhaps a blackout and a second storm, then calm. */
export async function runScenario(context: Context, database: SharedDatabase): Promise<void> {
  const { store } = database;
  const { world, cluster, webhooks, checker } = context;
  const { clock, history, plan, random } = world;
  await store.write((connection) => connection.query(SHOP_TABLE, []));
  await cluster.start();
  await createStaff(context);

  world.stormy = true;
  const feed = plan.restores ? new FeedReader(context) : undefined;
  const disturbances = Promise.all([
    disturbMachines(context),
    plan.restores && restoreAtRandom(context, database),
    plan.pauses && clock.sleep(random.between(0, ACTING / 2)).then(() => pauseForAWhile(context)),
    feed?.followStorm(),
  ]);
  if (plan.refundsHidden && world.account.hideRefunds) {
    checker.providerState.hideRefunds(true);
    history.record("provider", "refunds hidden");
  }
  const selling = plan.flow ? sell(context, plan.flow) : runFirstAction(context);
  for (const within of plan.erases ? [ACTING / 2, ACTING + AFTERMATH] : [])
    clock.after(random.between(SECOND, within), () => void eraseCustomer(context));
  // Refunds have the most ways to go wrong, so every history asks for one.
  clock.after(random.between(SECOND, ACTING), () => void requestRefund(context));
  // A flow takes the place of half the actions, so that its history costs no more than another.
  scatterActions(context, plan.flow ? Math.ceil(plan.actions / 2) : plan.actions, ACTING);
  if (plan.corrects) scatterCorrections(context, ACTING);
  await clock.sleep(ACTING);
  cluster.blackOut();
  if (plan.blackout) {
    // The provider goes on meanwhile, and its events are old when they arrive.
    await buy(context);
    refundInDashboard(context, checker.providerState.captured().at(-1));
    await clock.sleep(cluster.darkUntil - clock.now);
    checker.calls.countLapsedKeys();
    clock.after(random.between(SECOND, 10 * SECOND), () => void abandonRefunds(context));
    scatterActions(context, 2, ACTING);
    await clock.sleep(ACTING);
  }
  clock.after(random.between(SECOND, AFTERMATH / 2), () => void followFailedRefund(context));
  await clock.sleep(AFTERMATH);
  world.stormy = false;
  checker.providerState.hideRefunds(false);
  history.note("world", "faults stop");
  await Promise.all([disturbances, selling]);
  if (plan.restores || plan.pauses) await resumeForGood(context);

  await checkLabels(context, store);
  await settle(context, store);
  checker.checkReminders();
  if (webhooks.lost === 0 && !checker.lacksSweep) {
    checker.checkWithoutSweep();
    history.count("settled without a sweep");
  }
  if (plan.restores) await repeatEveryRequest(context);
  if (plan.flow) await finishSelling(context);
  await payInEveryTab(context);
  if (plan.restores || plan.flow || checker.pages.pages.length > 0) await settle(context, store);
  await clock.sleep(world.profile.subject.listLag);
  await startSweep(context);
  await settle(context, store);
  await store.read((connection) => checker.checkAfterSweep(connection));
  await feed?.readToEnd();
  // Last, so that it never stands in for the checker.
  const report = await cluster.ask((till) => till.audit());
  if (!report?.ok) history.fail("audit", JSON.stringify(report?.findings.filter(({ level }) => level === "error")));
}

/** Waits until nothing is under way, and the provider has been still for a while. */
async function settle({ world, webhooks, checker }: Context, store: Store): Promise<void> {
  const { clock, history } = world;
  // The longest wait between two tries of a job is a quarter of an unknown refund's age.
  const deadline = clock.now + SETTLE_LIMIT + (clock.now - START) / 4;
  await clock.sleep(QUIET);
  for (;;) {
    const unfinished = await store.read((connection) => checker.unfinishedJobs(connection));
    if (webhooks.underWay > 0) unfinished.push(`${webhooks.underWay} deliveries`);
    const stillFor = clock.now - checker.providerState.changedAt;
    if (unfinished.length === 0 && stillFor > MINUTE) return;
    if (clock.now > deadline) return history.fail("progress", `hours after the last fault: ${unfinished.join(", ")}`);
    await clock.sleep(Math.max(0, webhooks.lastDueAt - clock.now) + MINUTE);
  }
}
