import { keptOf } from "../../../books/model/totals.js";
import type { Order } from "../../../books/orders/view.js";
import type { Case } from "../../../cases/service.js";
import { type Money, sumOf } from "../../../money/money.js";
import type { UnmatchedOrder } from "../../../read-models/timeline/timeline.js";
import type { RefundablePayment } from "../../../refunds/previews-and-lookups.js";
import { get, type PageContext, path, usePageContext, type View } from "../../page.js";
import { isPartPaid } from "../../part-paid.js";
import { Badge, Banner, Card, Details, errorPage, Layout, Time } from "../../ui/index.js";
import { CorrectionFlash } from "../corrections/flash.js";
import { NewOrderLinks, orderCorrections } from "../corrections/offers.js";
import { CustomerLink, OfSubscription } from "../customers/links.js";
import { HoldFlash, Holds } from "../holds/card.js";
import { ClosingReceipts } from "./closing-receipts.js";
import { Disputes } from "./disputes.js";
import { type OrderNotices, Outcomes, readNotices } from "./effect-outcomes.js";
import { Payments } from "./payments.js";
import { RefundButton, RefundObstacles } from "./refund-offer.js";
import { summariseOrder } from "./summary-sentence.js";
import { OrderState } from "./table.js";
import { Timeline } from "./timeline.js";
import { OrderFigures } from "./totals.js";

async function orderView(ctx: PageContext, id: string): Promise<View> {
  const { till, lang, may } = ctx;
  const query = { lang, after: ctx.query.after };
  const order = await till.orders.get(id);
  if (!order) {
    const waiting = may("read") && (await till.orders.unmatched(id, query));
    return waiting ? unmatchedView(ctx, waiting) : errorPage(ctx, "not_found");
  }
  const [points, timeline, related, payments, corrections, holds] = await Promise.all([
    order.customer ? till.customers.points(order.customer) : null,
    may("read") ? till.orders.timeline(id, query) : null,
    may("read") ? readRelated(ctx, id) : null,
    may("read") ? till.refunds.payments(id) : [],
    orderCorrections(ctx, order),
    order.payments.some(({ hold }) => hold?.amount) ? till.payments.holds(id) : [],
  ]);
  return (
    <Layout
      section="orders"
      title={id}
      aside={<OrderState order={order} />}
      lead={order.description}
      actions={<RefundButton orderId={id} payments={payments} />}
    >
      <CorrectionFlash />
      <HoldFlash />
      <Summary order={order} points={points?.balance ?? 0} payments={payments} history={related?.history} />
      {related && <OpenCases cases={related.cases} />}
      <Holds order={order} holds={holds} />
      <Disputes disputes={order.disputes} />
      {related && <Outcomes order={order} history={related.history} />}
      <Payments order={order} />
      <ClosingReceipts receipts={order.closingReceipts} />
      {corrections.card}
      {timeline && <Timeline page={timeline} />}
    </Layout>
  );
}

async function unmatchedView(ctx: PageContext, waiting: UnmatchedOrder): Promise<View> {
  const { t } = ctx;
  const { cases, history } = await readRelated(ctx, waiting.id);
  const hasMoney = waiting.payments.length + waiting.refunds.length > 0;
  return (
    <Layout
      section="orders"
      title={waiting.id}
      aside={<Badge tone="warning">{t.order.notCreated}</Badge>}
      actions={hasMoney && <NewOrderLinks orderId={waiting.id} {...likelyPrice(waiting)} />}
    >
      <CorrectionFlash />
      <Card>
        <p class="gist">{hasMoney ? t.order.unmatched : t.order.movedAway}</p>
      </Card>
      <OpenCases cases={cases} />
      <Outcomes order={waiting} history={history} />
      {hasMoney && <Payments order={waiting} />}
      <Timeline page={waiting.timeline} />
    </Layout>
  );
}

/** What was paid for an order that nobody has priced, if it was all in one currency. */
function likelyPrice({ payments }: UnmatchedOrder): Partial<Money> {
  const live = payments.filter(({ status }) => status === "succeeded" || status === "authorized");
  const [currency, other] = new Set(live.map((payment) => payment.currency));
  return currency && !other ? { amount: sumOf(live, ({ amount }) => amount), currency } : {};
}

async function readRelated(ctx: PageContext, orderId: string) {
  const [cases, history] = await Promise.all([
    ctx.till.cases.list({ orderId, state: "open", lang: ctx.lang }),
    readNotices(ctx, orderId),
  ]);
  return { cases: cases.data, history };
}

interface SummaryProps {
  order: Order;
  points: number;
  payments: RefundablePayment[];
  history: OrderNotices | undefined;
}

function Summary({ order, points, payments, history }: SummaryProps) {
  const ctx = usePageContext();
  const { t, settings } = ctx;
  const { totals, currency, customer, subscriptionId } = order;
  const hasLostPayment = history?.notices.some(({ type }) => type === "payment.moved") ?? false;
  const showsPoints = points !== 0 || currency in settings.pointsRates;
  return (
    <Card>
      <p class="gist">{summariseOrder(ctx, order, hasLostPayment)}</p>
      <OrderFigures
        totals={totals}
        currency={currency}
        amount={order.amount}
        owed={isPartPaid(order) ? order.amount - keptOf(totals) : undefined}
      />
      <Details
        items={[
          [
            t.label.customer,
            customer && (
              <>
                <CustomerLink id={customer} />
                {showsPoints && ` · ${t.order.points(points)}`}
              </>
            ),
          ],
          [t.customer.subscription, subscriptionId && <OfSubscription id={subscriptionId} customer={customer} />],
          [t.label.created, <Time at={order.createdAt} />],
          [t.partPayments.label, order.partPayments && t.partPayments.agreed],
          [t.order.fulfilment, order.fulfilled && t.order.alreadyFulfilled],
        ]}
      />
      <RefundObstacles payments={payments} />
    </Card>
  );
}

function OpenCases({ cases }: { cases: Case[] }) {
  const { t, href } = usePageContext();
  return (
    <>
      {cases.map(({ id, kind, summary, dueBy }) => (
        <Banner tone="warning" title={t.caseKind[kind]}>
          <p>
            {summary} <a href={href(path`/cases/${id}`)}>{t.label.whatToDo}</a>
          </p>
          {dueBy && (
            <p>
              {t.order.answerBy}: <Time at={dueBy} />
            </p>
          )}
        </Banner>
      ))}
    </>
  );
}

export const orderPage = get("/orders/:id", "follow", (ctx, { params }) => orderView(ctx, params.id));
