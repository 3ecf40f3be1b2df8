import type { Child } from "hono/jsx";
import { MAX_PAGE_SIZE } from "../../../base/limits.js";
import { MANUAL } from "../../../books/model/book.js";
import type { Order } from "../../../books/orders/view.js";
import type { EffectView } from "../../../effects/effect-view.js";
import type { Notice } from "../../../outbox/notice.js";
import { type PageContext, path, usePageContext } from "../../page.js";
import { Amount, Badge, Card, State, Table } from "../../ui/index.js";
import { explainRefund } from "../refunds/explain-status.js";
import { RefundState } from "../refunds/refund-state.js";
import { pointsText } from "./timeline-items.js";

/** An order's notices, and what became of them. */
export interface OrderNotices {
  notices: Notice[];
  effects: EffectView[];
  /** False when the order has more than one page of them. */
  complete: boolean;
}

export async function readNotices({ till }: PageContext, orderId: string): Promise<OrderNotices> {
  const query = { orderId, limit: MAX_PAGE_SIZE };
  const [notices, effects] = await Promise.all([till.notices.list(query), till.effects.list(query)]);
  return { notices: notices.data, effects: effects.data, complete: effects.next === null };
}

interface Outcome {
  what: Child;
  money: Child;
  notice: Notice | undefined;
}

type Subject = Pick<Order, "id" | "refunds"> & Partial<Pick<Order, "totals" | "currency">>;

/** The row of a notice that is not about a refund, if it has one. */
function outcomeOf({ t }: PageContext, { totals, currency }: Subject, notice: Notice): Outcome | [] {
  const { type, data } = notice;
  const what = t.notice[type];
  const takenOff = <Badge tone="warning">{t.outcomes.takenOff}</Badge>;
  if (type === "order.paid") {
    // The notice's own sum is the price. No payment need have been for that much, or still be here.
    if (!data.amount) return { what, money: t.outcomes.none, notice };
    if (!totals?.paid || !currency) return { what, money: takenOff, notice };
    const money = (
      <>
        <Amount amount={totals.paid} currency={currency} /> <State of="paymentStatus" is="succeeded" />
      </>
    );
    return { what, money, notice };
  }
  const money = data.amount !== null && data.currency && <Amount amount={data.amount} currency={data.currency} />;
  if (type === "order.part_paid" || type === "payment.moved" || (type === "payment.canceled" && data.source === MANUAL))
    return { what, money, notice };
  return type === "points.adjusted" ? { what, money: null, notice } : [];
}

/** The order's being paid, what undid that, and each refund: the money, the points and the notifications, which succeed or fail separately. */
export function Outcomes({ order, history }: { order: Subject; history: OrderNotices }) {
  const ctx = usePageContext();
  const { t, href, moneyText } = ctx;
  const outcomes: Outcome[] = [
    ...history.notices.flatMap((notice) => outcomeOf(ctx, order, notice)),
    ...order.refunds.map((refund) => ({
      what: (
        <>
          <a href={href(path`/refunds/${refund.id}`)}>{`${t.label.refund} ${moneyText(refund)}`}</a>
          {refund.reason && <p class="hint">{refund.reason}</p>}
        </>
      ),
      money: (
        <>
          <RefundState refund={refund} />
          <p class="hint">{explainRefund(t, refund)}</p>
        </>
      ),
      notice: history.notices.findLast(({ type, data }) => type.startsWith("refund.") && data.refundId === refund.id),
    })),
  ];
  if (outcomes.length === 0) return null;
  const effectsOf = (notice: Notice): EffectView[] => history.effects.filter(({ noticeId }) => noticeId === notice.id);
  const nothing = <span class="muted">{t.outcomes.none}</span>;
  return (
    <Card
      id="outcomes"
      title={t.outcomes.title}
      aside={<a href={href("/effects", { orderId: order.id })}>{t.outcomes.allEffects}</a>}
    >
      <Table
        items={outcomes}
        columns={[
          { label: t.label.what, kind: "text", cell: ({ what }) => what },
          { label: t.outcomes.money, kind: "text", cell: ({ money }) => money },
          history.complete && {
            label: t.outcomes.points,
            cell: ({ notice }) =>
              notice ? <Points change={notice.data.points} effects={effectsOf(notice)} /> : nothing,
          },
          history.complete && {
            label: t.outcomes.notifications,
            cell: ({ notice }) => (notice ? <Notifications effects={effectsOf(notice)} /> : nothing),
          },
        ]}
      />
    </Card>
  );
}

function Points({ change, effects }: { change: number | undefined; effects: EffectView[] }) {
  const { t, settings } = usePageContext();
  const effect = effects.find(({ channel }) => channel === "points");
  if (change !== undefined && effect)
    return (
      <span class="amount">
        {pointsText(change)} <State of="effectState" is={effect.state} />
      </span>
    );
  if (Object.keys(settings.pointsRates).length === 0) return <State of="effectState" is="not_configured" />;
  return <span class="muted">{t.outcomes.noChange}</span>;
}

function Notifications({ effects }: { effects: EffectView[] }) {
  const { t } = usePageContext();
  const sent = effects.filter(({ channel, state }) => channel !== "points" && state !== "not_configured");
  if (sent.length === 0) return <State of="effectState" is="not_configured" />;
  return (
    <>
      {sent.map(({ channel, state }) => (
        <p>
          {t.channel[channel]} <State of="effectState" is={state} />
        </p>
      ))}
    </>
  );
}
