import type { Child } from "hono/jsx";
import type { Order } from "../../../books/orders/view.js";
import { usePageContext } from "../../page.js";
import { isPartPaid } from "../../part-paid.js";
import { Amount, Badge, OrderLink, State, Table, Time } from "../../ui/index.js";
import { CustomerLink } from "../customers/links.js";

/** A dispute or a full refund takes the place of "cancelled" in the status, so that is then shown beside it. */
export function OrderState({ order }: { order: Order }) {
  const { status, canceled } = order;
  if (isPartPaid(order)) return <Badge tone="info">{usePageContext().t.partPayments.status}</Badge>;
  return (
    <>
      <State of="orderStatus" is={status} />{" "}
      {canceled && status !== "canceled" && <State of="orderStatus" is="canceled" />}
    </>
  );
}

export function OrderTable({
  orders,
  empty,
  ofOneCustomer,
}: {
  orders: Order[];
  empty?: Child;
  ofOneCustomer?: boolean;
}) {
  const { t, moneyText } = usePageContext();
  const sum = (amount: number, currency: string) => amount > 0 && <Amount amount={amount} currency={currency} />;
  return (
    <Table
      items={orders}
      empty={empty}
      tight
      columns={[
        {
          label: t.label.order,
          cell: ({ id, subscriptionId }) => (
            <>
              <OrderLink id={id} />
              {subscriptionId && <p class="hint">{t.customer.bySubscription}</p>}
            </>
          ),
        },
        { label: t.label.status, cell: (order) => <OrderState order={order} /> },
        { label: t.label.amount, kind: "number", cell: (order) => <Amount {...order} /> },
        { label: t.label.paid, kind: "number", cell: ({ totals, currency }) => sum(totals.paid, currency) },
        {
          label: t.label.refunded,
          kind: "number",
          cell: ({ totals, currency }) => (
            <>
              {sum(totals.refunded, currency)}
              {totals.refundPending > 0 && (
                <p class="hint">{t.orders.refundPending(moneyText({ amount: totals.refundPending, currency }))}</p>
              )}
            </>
          ),
        },
        !ofOneCustomer && {
          label: t.label.customer,
          cell: ({ customer }) => customer && <CustomerLink id={customer} />,
        },
        { label: t.label.created, cell: ({ createdAt }) => <Time at={createdAt} /> },
      ]}
    />
  );
}
