import type { Child } from "hono/jsx";
import type { Order } from "../../../books/order-view.js";
import { ORDER_STATES, State } from "../../ui/states.js";
import { Table } from "../../ui/table.js";
import { Amount, OrderLink, Time } from "../../ui/values.js";
import { useVisit } from "../../visit.js";

export function CustomerLink({ id }: { id: string }) {
  const { href, may } = useVisit();
  return (
    <a class="id" href={href(may("read") ? "/search" : "/orders", { q: id })}>
      {id}
    </a>
  );
}

export function OrderTable({ orders, empty }: { orders: Order[]; empty: Child }) {
  const { t } = useVisit();
  const sum = (amount: number, currency: string) => amount > 0 && <Amount amount={amount} currency={currency} />;
  return (
    <Table
      items={orders}
      empty={empty}
      columns={[
        { label: t("Order", "Заказ"), cell: ({ id }) => <OrderLink id={id} /> },
        { label: t("Status", "Статус"), cell: ({ status }) => <State of={ORDER_STATES} is={status} /> },
        { label: t("Amount", "Сумма"), kind: "number", cell: (order) => <Amount {...order} /> },
        { label: t("Paid", "Оплачено"), kind: "number", cell: ({ totals, currency }) => sum(totals.paid, currency) },
        {
          label: t("Refunded", "Возвращено"),
          kind: "number",
          cell: ({ totals, currency }) => sum(totals.refunded, currency),
        },
        orders.some(({ totals }) => totals.refundPending > 0) && {
          label: t("Refunds in progress", "Возвраты в работе"),
          kind: "number",
          cell: ({ totals, currency }) => sum(totals.refundPending, currency),
        },
        { label: t("Customer", "Клиент"), cell: ({ customer }) => customer && <CustomerLink id={customer} /> },
        { label: t("Created", "Создан"), cell: ({ createdAt }) => <Time at={createdAt} /> },
      ]}
    />
  );
}
