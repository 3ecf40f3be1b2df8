import { MAX_ID_LENGTH } from "../../../base/limits.js";
import type { OrderQuery } from "../../../books/order-search.js";
import type { View } from "../../page.js";
import { Field, Filters, Select } from "../../ui/fields.js";
import { Card, Heading } from "../../ui/parts.js";
import { choicesOf, ORDER_STATES } from "../../ui/states.js";
import { PAGE_SIZE, Pager } from "../../ui/table.js";
import type { Visit } from "../../visit.js";
import { OrderTable } from "./table.js";

export async function orderList(visit: Visit): Promise<View> {
  const { t, till } = visit;
  const { status, q, after } = visit.query;
  const { data, next } = await till.orders.list({ status, q, after, limit: PAGE_SIZE } as OrderQuery);
  const title = t("Orders", "Заказы");
  const empty =
    status || q
      ? t("No order fits these filters.", "Под эти условия не подходит ни один заказ.")
      : t("Orders appear here as the shop creates them.", "Здесь появятся заказы, которые создаст магазин.");
  const body = (
    <>
      <Heading title={title} />
      <Filters>
        <Select
          name="status"
          label={t("Status", "Статус")}
          value={status}
          choices={[["", t("Any", "Любой")], ...choicesOf(visit, ORDER_STATES)]}
        />
        <Field name="q" label={t("Order or customer", "Заказ или клиент")} value={q} maxlength={MAX_ID_LENGTH} />
      </Filters>
      <Card>
        <OrderTable orders={data} empty={empty} />
      </Card>
      <Pager next={next} />
    </>
  );
  return { title, section: "orders", body };
}
