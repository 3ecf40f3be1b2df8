import type { StoredEvent } from "../../inbox/events/service.js";
import { isEmpty, type SearchResult } from "../../read-models/search.js";
import { trimPasted } from "../../read-models/search-spellings.js";
import { get, path, type Query, redirect, usePageContext } from "../page.js";
import { Banner, Card, Empty, Layout, OrderLink, State, Table, Time } from "../ui/index.js";
import { CaseTable } from "./cases/table.js";
import { CustomerLink, customerAddress } from "./customers/links.js";
import { OrderTable } from "./orders/table.js";

/** The page of the one thing that has this very id. A part of an id gets a list. */
function exactHit({ orders, unmatched, exact, customers, events, cases }: SearchResult): [string, Query?] | undefined {
  const hits: [string, Query?][] = [
    ...(exact.length === 0 && orders.length + events.length === 0 ? unmatched : exact).map((id): [string] => [
      path`/orders/${id}`,
    ]),
    ...customers.map(customerAddress),
    ...events.map(({ source, id }): [string, Query] => ["/event", { source, id }]),
    ...cases.map(({ id }): [string] => [path`/cases/${id}`]),
  ];
  // With numeric ids, a customer may share one with somebody else's order.
  return hits.length === 1 ? hits[0] : undefined;
}

export const searchPage = get("/search", "read", async (ctx) => {
  const { t, till, lang, href } = ctx;
  const found = await till.search(ctx.query.q ?? "", { lang });
  const text = trimPasted(ctx.query.q ?? "");
  const hit = exactHit(found);
  if (hit) return redirect(ctx, ...hit);
  const { orders, more, unmatched, unreachable, customers, events, cases } = found;
  return (
    <Layout title={t.search.title} lead={text && t.search.resultsFor(text)}>
      {unreachable.map((source) => (
        <Banner tone="warning" title={t.search.unreachable(source)} text={t.search.tryAgain} />
      ))}
      {unmatched.map((id) => (
        <Banner tone="warning" title={t.search.unmatched}>
          <p>
            {t.search.notCreated} <OrderLink id={id} />
          </p>
        </Banner>
      ))}
      {customers.length > 0 && (
        <Card title={t.customer.found}>
          {customers.map((id) => (
            <p>
              <CustomerLink id={id} />
            </p>
          ))}
        </Card>
      )}
      {orders.length > 0 && (
        <Card title={t.section.orders} aside={more && <a href={href("/orders", { q: text })}>{t.search.seeAll}</a>}>
          <OrderTable orders={orders} />
        </Card>
      )}
      {events.length > 0 && <Events events={events} />}
      {cases.length > 0 && (
        <Card title={t.section.cases}>
          <CaseTable cases={cases} />
        </Card>
      )}
      {isEmpty(found) && unreachable.length === 0 && <NothingFound asked={text !== ""} />}
    </Layout>
  );
});

function Events({ events }: { events: StoredEvent[] }) {
  const { t, href } = usePageContext();
  return (
    <Card title={t.search.events}>
      <Table
        items={events}
        columns={[
          {
            label: t.label.event,
            kind: "text",
            cell: ({ source, id }) => <a href={href("/event", { source, id })}>{id}</a>,
          },
          { label: t.label.source, cell: ({ source }) => source },
          { label: t.search.outcome, cell: ({ verdict }) => <State of="verdict" is={verdict} /> },
          { label: t.label.order, cell: ({ orderId }) => orderId && <OrderLink id={orderId} /> },
          { label: t.label.when, cell: ({ at }) => <Time at={at} /> },
        ]}
      />
    </Card>
  );
}

function NothingFound({ asked }: { asked: boolean }) {
  const { t, href } = usePageContext();
  return (
    <Card>
      <Empty>
        <h2>{asked ? t.search.nothingFound : t.search.prompt}</h2>
        <p class="narrow">{t.search.hint}</p>
        {asked && (
          <p class="narrow">
            {t.search.paidHint} <a href={href("/journal")}>{t.link.journal}</a>
          </p>
        )}
      </Empty>
    </Card>
  );
}
