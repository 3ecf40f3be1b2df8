import type { Page } from "../judge/pages.js";
import { SECOND } from "../world/clock.js";
import { createOrder, nextOrderId } from "./shop.js";
import type { Action, Stage } from "./stage.js";

// Buyers at the pages that the product makes. They keep every tab open.

/** A second device or language makes another request of it. */
const RETURN_URLS = ["https://shop.invalid/paid", "https://shop.invalid/paid", "https://shop.invalid/ru/paid"] as const;

/** The shop creates an order, and its buyer opens a page and takes their time. */
export async function browse(stage: Stage): Promise<void> {
  const { clock, profile, random } = stage.world;
  const orderId = nextOrderId(stage);
  await createOrder(stage, orderId, profile.hasCoupons && random.chance(0.5));
  const page = await askForPage(stage, orderId);
  await clock.sleep(random.between(5 * SECOND, 60 * SECOND));
  if (page && random.chance(0.6)) await payAt(stage, page);
}

export async function askForPage({ world, cluster, judge }: Stage, orderId: string): Promise<Page | undefined> {
  const { history, random } = world;
  const urls = { successUrl: random.pick(RETURN_URLS), cancelUrl: "https://shop.invalid/" };
  const given = judge.pages.asked(orderId);
  const answer = await cluster.ask((till) => till.orders.checkout(orderId, { source: world.source, ...urls }));
  if (!answer) return undefined;
  if (answer.ok) {
    history.tell("customer", "page given", `${answer.url} for ${orderId}`);
    return given(answer.url);
  }
  history.note("customer", `no page for ${orderId}: ${answer.code}`);
  if (String(answer.code) === "payment_in_progress") history.count("page refused: payment_in_progress");
  return undefined;
}

export async function openAnotherTab(stage: Stage): Promise<void> {
  const orderId = stage.world.random.pick(stage.judge.truth.orderIds);
  if (orderId) await askForPage(stage, orderId);
}

/** The balancer may give the two requests to different nodes. */
export async function clickTwice(stage: Stage): Promise<void> {
  const { clock, history, random } = stage.world;
  const orderId = random.pick(stage.judge.truth.orderIds);
  if (!orderId) return;
  history.tell("customer", "pages asked for at once", orderId);
  const second = clock.sleep(random.between(0, 200)).then(() => askForPage(stage, orderId));
  const pages = await Promise.all([askForPage(stage, orderId), second]);
  if (random.chance(0.5)) return;
  for (const page of new Set(pages)) if (page) await payAt(stage, page);
}

/** The buyer pays while the shop is changing the order, and may beat the job that withdraws the page. */
export async function payDuring(stage: Stage, change: Action): Promise<void> {
  const { clock, random } = stage.world;
  void change(stage);
  await clock.sleep(random.between(0, 150));
  const page = stage.judge.pages.pages.at(-1);
  if (page) await payAt(stage, page);
}

export async function payInAnyTab(stage: Stage): Promise<void> {
  const page = stage.world.random.pick(stage.judge.pages.pages);
  if (page) await payAt(stage, page);
}

/** Much later, buyers come back to whatever they left open. */
export async function payInEveryTab(stage: Stage): Promise<void> {
  stage.judge.pages.calm = true;
  for (const page of stage.judge.pages.pages) await payAt(stage, page);
}

/** Each page is gone through once, since a buyer who has paid is shown that. */
export async function payAt(stage: Stage, page: Page): Promise<void> {
  const { account, history, profile } = stage.world;
  if (page.inUse) return;
  page.inUse = true;
  stage.judge.pages.visited(page);
  const through = profile.actors?.payAt ? profile.actors.payAt(stage, page) : await account.payAt(page.url);
  page.inUse = through !== false;
  history.tell("customer", page.inUse ? "payment at a page" : "turned away at a page", page.url);
}
