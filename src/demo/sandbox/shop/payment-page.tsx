import type { Hono } from "hono";
import { Banner, Card } from "../../../console/ui/index.js";
import { ORDER_KEY, PAGE_KEY } from "../../../providers/ownership.js";
import { fromStripeAmount } from "../../../providers/stripe/amounts.js";
import type { Session } from "../../../testing/fakes/stripe/objects.js";
import { moneyText } from "../../../text/format.js";
import type { ShopDependencies, ShopEnv } from "./dependencies.js";
import { renderError, renderPage } from "./layout.js";

/** The provider's own page, where the customer decides how the payment goes. */
export function addPaymentPage(shop: Hono<ShopEnv>, { fake, till }: ShopDependencies): void {
  shop.on(["GET", "POST"], "/shop/pay/:session", async (context) => {
    const { lang, t } = context.var.i18n;
    const { how } = await context.req.parseBody();
    const session = fake.checkout.all().find(({ id }) => id === context.req.param("session"));
    if (!session) return context.notFound();
    if (session.status === "expired") {
      return renderError(context, 409, t.paymentPage.expired, t.paymentPage.whyExpired);
    }
    // A second click, or the back button, pays nothing more.
    if (session.status !== "open") return context.redirect(successUrlOf(session), 303);
    if (context.req.method === "POST") {
      const next = isOffered(session, how) ? submit(fake, session, how) : undefined;
      return next ? context.redirect(next, 303) : renderError(context, 400, t.paymentPage.chooseWay);
    }

    const order = await till.orders.get(session.metadata[ORDER_KEY] ?? "");
    const goods = session.mode === "subscription" ? [t.club.title, t.club.plan] : [order?.id, order?.description];
    const currency = session.currency.toUpperCase();
    const due = moneyText(lang, { amount: fromStripeAmount(session.amount_total, currency) ?? 0, currency });
    return renderPage(
      context,
      { title: t.paymentPage.title, narrow: true, brand: t.paymentPage.provider },
      <form class="stack" method="post">
        <Card>
          <div>
            <p class="muted">{goods.filter(Boolean).join(" · ")}</p>
            <h1 class="due">{due}</h1>
          </div>
          {context.req.query("declined") !== undefined && <Banner tone="bad" title={t.paymentPage.declined} />}
          <button type="submit" name="how" value="pay" class="primary">
            {t.paymentPage.pay}
          </button>
          <button type="submit" name="how" value="cancel">
            {t.paymentPage.cancel}
          </button>
        </Card>
        <Card title={t.paymentPage.otherWays}>
          {Object.entries(t.wayToPay)
            .filter(([way]) => isOffered(session, way))
            .map(([way, { name, result }]) => (
              <div class="choice">
                <div>
                  <h3>{name}</h3>
                  <p class="muted">{result}</p>
                </div>
                <button type="submit" name="how" value={way} aria-label={`${t.paymentPage.try}: ${name}`}>
                  {t.paymentPage.try}
                </button>
              </div>
            ))}
        </Card>
      </form>,
    );
  });
}

/** A subscription's price is fixed, and its Session has no order to pay twice. */
function isOffered({ mode }: Session, how: unknown): boolean {
  return mode !== "subscription" || (how !== "twice" && how !== "short");
}

/** Answers with where the customer goes next. */
function submit({ checkout }: ShopDependencies["fake"], session: Session, how: unknown): string | undefined {
  const { amount_total: amount, currency } = session;
  switch (how) {
    case "pay":
      return successUrlOf(checkout.complete(session));
    case "twice": {
      // tillbook keeps one payable page an order, so the other payment comes through a Session of the shop's own.
      const { [PAGE_KEY]: _, ...metadata } = session.metadata;
      checkout.pay({ amount, currency, metadata, intent: { metadata } });
      return successUrlOf(checkout.complete(session));
    }
    case "short":
      return successUrlOf(checkout.complete(session, { total: Math.ceil(amount / 2) }));
    case "decline":
      return `/shop/pay/${checkout.complete(session, { decline: true }).id}?declined`;
    case "leave":
      checkout.complete(session);
      return "/shop/faults";
    case "cancel":
      return session.cancel_url ? new URL(session.cancel_url).href : "/shop";
    default:
      return undefined;
  }
}

function successUrlOf({ id, success_url: url }: Session): string {
  return url ? new URL(url.replaceAll("{CHECKOUT_SESSION_ID}", id)).href : "/shop";
}
