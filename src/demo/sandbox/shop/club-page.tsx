import { setTimeout as sleep } from "node:timers/promises";
import type { Hono } from "hono";
import { SECOND } from "../../../base/time.js";
import { withQuery } from "../../../console/page.js";
import { SubscriptionBadge } from "../../../console/pages/customers/subscriptions.js";
import { Banner, Button, Card, Details, LinkButton, State } from "../../../console/ui/index.js";
import type { Order, Subscription } from "../../../index.js";
import { subscriptionSyncSchema } from "../../../subscriptions/service.js";
import { moneyText, timeText } from "../../../text/format.js";
import { CLUB_MOVES, CLUB_PRICE, type ClubMove, movesOf, versionOf } from "../coffee-club.js";
import { type I18n, type ShopDependencies, type ShopEnv, VISITOR } from "./dependencies.js";
import { orderPath, PageIntro, renderPage } from "./layout.js";

const CLUB = "/shop/club";
const INVOICES_SHOWN = 6;
/** For how long the page that follows a move waits for the provider's webhooks. */
const CATCH_UP_MS = 3 * SECOND;
const POLL_MS = 50;

interface Standing {
  subscription: Subscription | undefined;
  invoices: Order[];
  isBehind: boolean;
}

/** What tillbook says of the visitor. It is asked again until it agrees with the provider, or the deadline has passed. */
async function readStanding(deps: ShopDependencies, deadline: number): Promise<Standing> {
  const { till, club } = deps;
  // The shop's one question. It is answered from tillbook's own database.
  const [subscription] = (await till.subscriptions.list({ customer: VISITOR, limit: 1 })).data;
  const invoices = (await till.orders.list({ customer: VISITOR })).data.filter((order) => order.subscriptionId);
  const isBehind = !club.agreesWith(VISITOR, subscription, invoices);
  if (!isBehind || Date.now() >= deadline) return { subscription, invoices, isBehind };
  await sleep(POLL_MS);
  return readStanding(deps, deadline);
}

export function addClubPage(shop: Hono<ShopEnv>, deps: ShopDependencies): void {
  const { till, club, faultSwitches } = deps;
  shop.get(CLUB, async (context) => {
    const { lang, t } = context.var.i18n;
    const { session, moved, problem } = context.req.query();
    const returned = subscriptionSyncSchema.safeParse({ source: "stripe", id: session }).data;
    if (returned) await till.subscriptions.sync(returned);
    const hasJustActed = returned !== undefined || moved !== undefined;
    const patience = hasJustActed && faultSwitches.on.size === 0 ? CATCH_UP_MS : 0;
    const { subscription, invoices, isBehind } = await readStanding(deps, Date.now() + patience);
    const running = club.runningOf(VISITOR);
    return renderPage(
      context,
      { title: t.club.title },
      <>
        <PageIntro title={t.club.title}>{t.club.lead(moneyText(lang, CLUB_PRICE))}</PageIntro>
        {problem === "stale" && <Banner tone="warning" title={t.club.stale} />}
        {problem === "unreachable" && <Banner tone="warning" title={t.orderPage.unreachable} />}
        {isBehind && (
          <Banner tone="warning" title={t.club.behind}>
            <p>
              {t.club.whyBehind} <a href="/shop/faults">{t.faults.title}</a>
            </p>
          </Banner>
        )}
        <div class="beside">
          <div class="stack">
            <Answer lang={lang} t={t} subscription={subscription} />
            {invoices.length > 0 && <Invoices lang={lang} t={t} orders={invoices.slice(0, INVOICES_SHOWN)} />}
          </div>
          {running ? (
            <Moves t={t} moves={movesOf(running)} version={versionOf(running)} />
          ) : (
            <Offer lang={lang} t={t} />
          )}
        </div>
      </>,
    );
  });

  shop.post(`${CLUB}/join`, (context) => {
    if (club.runningOf(VISITOR)) return context.redirect(`${CLUB}?problem=stale`, 303);
    if (faultSwitches.on.has("api_down")) return context.redirect(`${CLUB}?problem=unreachable`, 303);
    const here = new URL(CLUB, context.req.url).href;
    const { id } = club.page(VISITOR, { success_url: `${here}?session={CHECKOUT_SESSION_ID}`, cancel_url: here });
    return context.redirect(`/shop/pay/${id}`, 303);
  });

  shop.post(`${CLUB}/:move`, async (context) => {
    const move = CLUB_MOVES.find((one) => one === context.req.param("move"));
    if (!move) return context.notFound();
    const { version } = await context.req.parseBody();
    const running = club.runningOf(VISITOR);
    if (!running || version !== versionOf(running) || !movesOf(running).includes(move)) {
      return context.redirect(`${CLUB}?problem=stale`, 303);
    }
    club.play(running, move);
    return context.redirect(`${CLUB}?moved`, 303);
  });
}

function Answer({ lang, t, subscription }: I18n & { subscription: Subscription | undefined }) {
  const date = (at: string | null): string | null => at && timeText(lang, "UTC", at, "date");
  return (
    <Card title={t.club.question}>
      <p class="due">{subscription?.active ? t.club.yes : t.club.no}</p>
      {subscription && (
        <Details
          items={[
            [t.label.status, <SubscriptionBadge t={t} of={subscription} />],
            [t.customer.paidThrough, date(subscription.paidThrough)],
            [t.customer.endsOn, date(subscription.cancelAt)],
          ]}
        />
      )}
      <p class="hint">
        {t.club.askedBy} <code>GET /v1/subscriptions?customer={VISITOR}</code>
      </p>
      <div class="row">
        {subscription && (
          <LinkButton href={withQuery("/console/customer", { id: VISITOR })} label={t.orderPage.inConsole} />
        )}
        <LinkButton href={CLUB} label={t.orderPage.refresh} />
      </div>
    </Card>
  );
}

function Invoices({ lang, t, orders }: I18n & { orders: Order[] }) {
  return (
    <Card title={t.club.invoices}>
      <ul class="lines">
        {orders.map((order) => (
          <li>
            <a href={orderPath(order.id)}>{order.id}</a>
            <span>
              {moneyText(lang, order)} <State t={t} of="orderStatus" is={order.status} />
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Offer({ lang, t }: I18n) {
  return (
    <Card title={t.club.plan}>
      <p>{t.club.monthly(moneyText(lang, CLUB_PRICE))}</p>
      <form method="post" action={`${CLUB}/join`}>
        <Button class="primary">{t.club.join}</Button>
      </form>
    </Card>
  );
}

function Moves({ t, moves, version }: Pick<I18n, "t"> & { moves: ClubMove[]; version: string }) {
  return (
    <Card title={t.club.moves}>
      {moves.map((move) => (
        <form class="choice" method="post" action={`${CLUB}/${move}`}>
          <div>
            <h3>{t.clubMove[move].name}</h3>
            <p class="muted">{t.clubMove[move].result}</p>
          </div>
          <input type="hidden" name="version" value={version} />
          <button type="submit" aria-label={`${t.faults.run}: ${t.clubMove[move].name}`}>
            {t.faults.run}
          </button>
        </form>
      ))}
    </Card>
  );
}
