import { MAX_ID_LENGTH } from "../../../base/limits.js";
import type { OrderQuery } from "../../../books/orders/search.js";
import { spellingsOf } from "../../../read-models/search-spellings.js";
import { get, type PageContext, type View } from "../../page.js";
import { statusChoices, statusQuery } from "../../part-paid.js";
import { Card, Field, Filter, Filters, Layout, PAGE_SIZE, Pager } from "../../ui/index.js";
import { NewOrderLinks } from "../corrections/offers.js";
import { NextStep } from "../home/next-step.js";
import { OrderTable } from "./table.js";

async function orderList(ctx: PageContext): Promise<View> {
  const { t, till } = ctx;
  const { status, q, after } = ctx.query;
  const list = (text: string | undefined) =>
    till.orders.list({ ...statusQuery(status), q: text, after, limit: PAGE_SIZE } as OrderQuery);
  const [typed = q, ...others] = spellingsOf(q ?? "");
  let page = await list(typed);
  for (const spelling of others) if (page.data.length === 0) page = await list(spelling);
  const { data, next } = page;
  const empty = status || q ? t.orders.noMatch : <NextStep text={t.orders.empty} to="firstSteps" />;
  return (
    <Layout section="orders" actions={<NewOrderLinks />}>
      <Filters>
        <Filter name="status" label={t.label.status} all={t.label.any} of={statusChoices(t)} />
        <Field name="q" label={t.orders.orderOrCustomer} value={q} maxlength={MAX_ID_LENGTH} />
      </Filters>
      <Card>
        <OrderTable orders={data} empty={empty} />
      </Card>
      <Pager next={next} />
    </Layout>
  );
}

export const orderListPage = get("/orders", "follow", orderList);
