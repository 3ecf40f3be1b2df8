import type { Page } from "../checker/checkout-pages.js";
import type { PageWishes } from "../checker/part-payments.js";
import { SECOND } from "../world/clock.js";
import { type Action, asRefusal, type Context } from "./context.js";
import { createOrder, nextOrderId } from "./shop.js";

// Buyers at the pages that the product makes. They keep every tab open.

/** A second device or language makes another request of it. */
const RETURN_URLS = ["https://shop.invalid/paid", "https://shop.invalid/paid", "https://shop.invalid/ru/paid"] as const;

/** The shop creates an order, and its buyer opens a page and takes their time. */
export async function browse(context: Context): Promise<void> {
  const { clock, profile, random } = context.world;
  const orderId = nextOrderId(context);
  await createOrder(context, orderId, { takesCoupons: profile.hasCoupons && random.chance(0.5) });
  const page = await askForPage(context, orderId);
  await clock.sleep(random.between(5 * SECOND, 60 * SECOND));
  if (page && random.chance(0.6)) await payAt(context, page);
}

export async function askForPage(
  { world, cluster, checker }: Context,
  orderId: string,
  wishes: PageWishes = {},
): Promise<Page | undefined> {
  const { history, random } = world;
  const urls = { successUrl: random.pick(RETURN_URLS), cancelUrl: "https://shop.invalid/" };
  const given = checker.pages.asked(orderId);
  const checkAnswer = checker.parts.asked(orderId, wishes);
  const answer = await cluster.ask((till) =>
    till.orders.checkout(orderId, { source: world.source, ...urls, ...wishes }).catch(asRefusal),
  );
  checkAnswer(answer);
  if (!answer) return undefined;
  if (answer.ok) {
    history.record("customer", "page given", `${answer.url} for ${orderId}`);
    return Object.assign(given(answer.url), { holds: wishes.capture === "manual" });
  }
  history.note("customer", `no page for ${orderId}: ${answer.code}`);
  if (String(answer.code) === "payment_in_progress") history.count("page refused: payment_in_progress");
  return undefined;
}

export async function openAnotherTab(context: Context): Promise<void> {
  const orderId = context.world.random.pick(context.checker.providerState.orderIds);
  if (orderId) await askForPage(context, orderId);
}

/** The balancer may give the two requests to different nodes. */
export async function clickTwice(context: Context): Promise<void> {
  const { clock, history, random } = context.world;
  const orderId = random.pick(context.checker.providerState.orderIds);
  if (!orderId) return;
  history.record("customer", "pages asked for at once", orderId);
  const second = clock.sleep(random.between(0, 200)).then(() => askForPage(context, orderId));
  const pages = await Promise.all([askForPage(context, orderId), second]);
  if (random.chance(0.5)) return;
  for (const page of new Set(pages)) if (page) await payAt(context, page);
}

/** The buyer pays while the shop is changing the order, and may beat the job that withdraws the page. */
export async function payDuring(context: Context, change: Action): Promise<void> {
  const { clock, random } = context.world;
  void change(context);
  await clock.sleep(random.between(0, 150));
  const page = context.checker.pages.pages.at(-1);
  if (page) await payAt(context, page);
}

export async function payInAnyTab(context: Context): Promise<void> {
  const page = context.world.random.pick(context.checker.pages.pages);
  if (page) await payAt(context, page);
}

/** Much later, buyers come back to whatever they left open. */
export async function payInEveryTab(context: Context): Promise<void> {
  context.checker.pages.calm = true;
  for (const page of context.checker.pages.pages) await payAt(context, page);
}

/** Each page is gone through once, since a buyer who has paid is shown that. */
export async function payAt(context: Context, page: Page): Promise<void> {
  const { account, history, profile } = context.world;
  if (page.inUse) return;
  page.inUse = true;
  context.checker.pages.visited(page);
  const through = profile.actors?.payAt ? profile.actors.payAt(context, page) : await account.payAt(page.url);
  page.inUse = through !== false;
  history.record("customer", page.inUse ? "payment at a page" : "turned away at a page", page.url);
}
