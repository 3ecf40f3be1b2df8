import type { Hono } from "hono";
import { syncInputSchema } from "../../../checkout/service.js";
import { Badge, Banner, Button, Card, Details, LinkButton, State } from "../../../console/ui/index.js";
import type { Order } from "../../../index.js";
import { moneyText } from "../../../text/format.js";
import type { I18n, ShopContext, ShopDependencies, ShopEnv } from "./dependencies.js";
import { orderPath, renderPage } from "./layout.js";

export async function sendToCheckout(
  context: ShopContext,
  { till }: ShopDependencies,
  orderId: string,
): Promise<Response> {
  const page = new URL(orderPath(orderId), context.req.url).href;
  const urls = { successUrl: `${page}?session={CHECKOUT_SESSION_ID}`, cancelUrl: page };
  const made = await till.orders.checkout(orderId, { source: "stripe", ...urls });
  // Only the path, so that a visitor who came by the name localhost keeps their cookies.
  if (made.ok) return context.redirect(new URL(made.url).pathname, 303);
  return context.redirect(made.code === "source_unreachable" ? `${page}?unreachable` : page, 303);
}

export function addOrderPages(shop: Hono<ShopEnv>, deps: ShopDependencies): void {
  const { till, warehouse } = deps;
  shop.post("/shop/orders/:id/pay", (context) => sendToCheckout(context, deps, context.req.param("id")));

  shop.get("/shop/orders/:id", async (context) => {
    const id = context.req.param("id");
    const payment = syncInputSchema.safeParse({ source: "stripe", paymentId: context.req.query("session") }).data;
    const synced = payment && (await till.orders.sync(id, payment));
    const order = await till.orders.get(id);
    if (!order) return context.notFound();
    const { lang, t } = context.var.i18n;
    const isUnreachable =
      context.req.query("unreachable") !== undefined || (synced?.ok === false && synced.code === "source_unreachable");
    // A subscription's invoice is the provider's to collect.
    const isPayable = !order.subscriptionId && (order.status === "unpaid" || order.status === "underpaid");
    const title = t.orderPage.title(id);
    return renderPage(
      context,
      { title, narrow: true },
      <>
        <div class="title">
          <h1>{title}</h1>
          <State t={t} of="orderStatus" is={order.status} />
        </div>
        {isUnreachable && (
          <Banner tone="warning" title={t.orderPage.unreachable} text={t.orderPage.unreachableAdvice} />
        )}
        <Summary lang={lang} t={t} order={order} isShipped={warehouse.shipped.has(id)} />
        <form class="row" method="post" action={`${orderPath(id)}/pay`}>
          {isPayable && (
            <Button class="primary">{order.status === "unpaid" ? t.paymentPage.pay : t.orderPage.payRest}</Button>
          )}
          <a class={isPayable ? "button" : "button primary"} href={`/console/orders/${encodeURIComponent(id)}`}>
            {t.orderPage.inConsole}
          </a>
          <LinkButton href={orderPath(id)} label={t.orderPage.refresh} />
        </form>
      </>,
    );
  });
}

function Summary({ lang, t, order, isShipped }: I18n & { order: Order; isShipped: boolean }) {
  const { paid, disputed } = order.totals;
  const money = (amount: number): string => moneyText(lang, { amount, currency: order.currency });
  const refunds = order.refunds.map(({ amount, status }) => (
    <div class="row">
      {money(amount)} <State t={t} of="refundStatus" is={status} />
    </div>
  ));
  const waiting = order.status === "paid" ? t.orderPage.awaitingCallback : t.orderPage.notShipped;
  return (
    <Card>
      <Details
        items={[
          [t.orderPage.goods, order.description],
          [t.orderPage.price, money(order.amount)],
          [t.label.paid, money(paid)],
          [t.section.refunds, refunds.length > 0 && refunds],
          [t.label.disputed, disputed > 0 && money(disputed)],
          [t.orderPage.delivery, isShipped ? <Badge tone="good">{t.orderPage.shipped}</Badge> : waiting],
        ]}
      />
    </Card>
  );
}
