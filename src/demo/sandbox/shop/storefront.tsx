import type { Hono } from "hono";
import { Card, Empty } from "../../../console/ui/index.js";
import { moneyText, timeText } from "../../../text/format.js";
import { GOODS } from "../sample-goods.js";
import { type I18n, placeOrder, type ShopDependencies, type ShopEnv } from "./dependencies.js";
import { orderPath, PageIntro, renderPage } from "./layout.js";
import { sendToCheckout } from "./order-page.js";

const SHIPMENTS_SHOWN = 6;
const DRAWINGS: Record<string, string> = {
  beans: "M7 2h10v3l2 4v13H5V9l2-4zM7 5h10M12 11c4 1 4 7 0 8-4-1-4-7 0-8zM12 11c-1.5 3 1.5 5 0 8",
  mug: "M4 8h13v10a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3zM17 10h1.5a3.5 3.5 0 0 1 0 7H17M8 2v3M13 2v3",
  kettle: "M9 8h8l2 12H7zM11 8V6h4v2M13 6V4M7.5 17C2 17 6 8 1.5 8M17.4 10H21l1.5 6",
  grinder: "M7 9h9v13H7zM7 16h9M8 9l1-3h5l1 3M11.5 6V4H20V2M18.5 2h3",
};

export function addStorefront(shop: Hono<ShopEnv>, deps: ShopDependencies): void {
  shop.get("/shop", (context) => {
    const { lang, t } = context.var.i18n;
    return renderPage(
      context,
      { title: t.shop.title },
      <>
        <PageIntro title={t.storefront.title}>{t.storefront.lead}</PageIntro>
        <div class="goods">
          {Object.values(GOODS).map(({ id, prices }) => (
            <form class="card" method="post" action={`/shop/buy/${id}`}>
              <svg viewBox="0 0 24 24" aria-hidden="true">
                <path d={DRAWINGS[id]} />
              </svg>
              <div>
                <h2>{t.good[id]}</h2>
                <p class="muted">{moneyText(lang, { amount: prices.USD, currency: "USD" })}</p>
              </div>
              <button type="submit" class="primary" aria-label={`${t.storefront.buy}: ${t.good[id]}`}>
                {t.storefront.buy}
              </button>
            </form>
          ))}
        </div>
        <div class="beside">
          <Tour t={t} />
          <Shipments lang={lang} t={t} shipped={deps.warehouse.shipped} />
        </div>
      </>,
    );
  });

  shop.post("/shop/buy/:good", async (context) => {
    const good = Object.values(GOODS).find(({ id }) => id === context.req.param("good"));
    if (!good) return context.notFound();
    return sendToCheckout(context, deps, (await placeOrder(deps, good, context.var.i18n.lang)).id);
  });
}

function Tour({ t }: Pick<I18n, "t">) {
  const linkTo = (href: string) => (label: string) => <a href={href}>{label}</a>;
  return (
    <Card title={t.storefront.tour}>
      <ol class="steps">
        <li>{t.storefront.tryBuying}</li>
        <li>{t.storefront.tryRefund(linkTo("/console"))}</li>
        <li>{t.storefront.tryApproval}</li>
        <li>{t.storefront.tryClub(linkTo("/shop/club"))}</li>
        <li>{t.storefront.tryFaults(linkTo("/shop/faults"))}</li>
      </ol>
    </Card>
  );
}

function Shipments({ lang, t, shipped }: I18n & { shipped: ReadonlyMap<string, number> }) {
  const latest = [...shipped].slice(-SHIPMENTS_SHOWN).reverse();
  return (
    <Card title={t.storefront.shipped}>
      <p class="muted">{t.storefront.shippedHint}</p>
      {latest.length === 0 ? (
        <Empty>{t.storefront.noneShipped}</Empty>
      ) : (
        <ul class="lines">
          {latest.map(([id, at]) => (
            <li>
              <a href={orderPath(id)}>{id}</a>
              <time class="muted">{timeText(lang, "UTC", at)}</time>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
