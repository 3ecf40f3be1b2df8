import { isId } from "../../../base/input.js";
import { MAX_PAGE_SIZE } from "../../../base/limits.js";
import { get, type PageContext, type View } from "../../page.js";
import { Card, Details, Empty, Layout, LinkButton, PAGE_SIZE, Pager } from "../../ui/index.js";
import { OrderTable } from "../orders/table.js";
import { Subscriptions } from "./subscriptions.js";

export const customerPage = get("/customer", "follow", async (ctx) => {
  const { t, till, settings } = ctx;
  const { id: customer, after } = ctx.query;
  if (!isId(customer)) return unknownCustomer(ctx);
  const [orders, subscriptions, { balance }] = await Promise.all([
    till.orders.list({ customer, after, limit: PAGE_SIZE }),
    till.subscriptions.list({ customer, limit: MAX_PAGE_SIZE }),
    till.customers.points(customer),
  ]);
  const isSubscriber = subscriptions.data.length > 0;
  if (orders.data.length === 0 && !isSubscriber && !after) return unknownCustomer(ctx);
  const isActive = subscriptions.data.some(({ active }) => active);
  const showsPoints = balance !== 0 || Object.keys(settings.pointsRates).length > 0;
  return (
    <Layout section="orders" title={customer} lead={t.label.customer}>
      {(showsPoints || isSubscriber) && (
        <Card>
          <Details
            layout="figures"
            items={[
              [t.customer.subscription, isSubscriber && (isActive ? t.customer.active : t.customer.inactive)],
              [t.customer.points, showsPoints && t.order.points(balance)],
            ]}
          />
        </Card>
      )}
      {isSubscriber && <Subscriptions subscriptions={subscriptions.data} hasMore={subscriptions.next !== null} />}
      <Card title={t.section.orders}>
        <OrderTable orders={orders.data} empty={after ? t.customer.noOlderOrders : t.customer.noOrders} ofOneCustomer />
      </Card>
      <Pager next={orders.next} />
    </Layout>
  );
});

/** An erasure keeps no trace of the id, so an erased customer cannot be told from one who never was. */
function unknownCustomer({ t, href }: PageContext): View {
  return (
    <Layout section="orders" title={t.customer.unknown} heading={null} status={404}>
      <Empty>
        <h1>{t.customer.unknown}</h1>
        <p class="narrow">{t.customer.whyUnknown}</p>
        <LinkButton href={href("/orders")} label={t.section.orders} />
      </Empty>
    </Layout>
  );
}
