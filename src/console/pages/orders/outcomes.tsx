import type { Child } from "hono/jsx";
import { MAX_PAGE_SIZE } from "../../../base/limits.js";
import type { Order } from "../../../books/order-view.js";
import type { EffectView } from "../../../effects/effect-view.js";
import type { Notice } from "../../../outbox/notice.js";
import { Card } from "../../ui/parts.js";
import { CHANNEL_NAMES, EFFECT_STATES, PAYMENT_STATES, REFUND_STATES, State, word } from "../../ui/states.js";
import { Table } from "../../ui/table.js";
import { Amount, moneyText } from "../../ui/values.js";
import { path, useVisit, type Visit } from "../../visit.js";
import { explainRefund } from "../refunds/explain.js";
import { pointsText } from "./moments.js";

/** An order's notices, and what became of them. */
export interface Told {
  notices: Notice[];
  effects: EffectView[];
  /** False when the order has more than one page of them. */
  whole: boolean;
}

export async function readTold({ till }: Visit, orderId: string): Promise<Told> {
  const query = { orderId, limit: MAX_PAGE_SIZE };
  const [notices, effects] = await Promise.all([till.notices.list(query), till.effects.list(query)]);
  return { notices: notices.data, effects: effects.data, whole: effects.next === null };
}

interface Outcome {
  what: Child;
  money: Child;
  notice: Notice | undefined;
}

/** The payment and each refund: the money, the points and the notifications, which succeed or fail separately. */
export function Outcomes({ order, told }: { order: Pick<Order, "id" | "refunds">; told: Told }) {
  const visit = useVisit();
  const { t, href, lang } = visit;
  const paid = told.notices.filter(({ type }) => type === "order.paid");
  const outcomes: Outcome[] = [
    ...paid.map((notice) => ({
      what: (
        <>
          {t("Payment", "Платёж")} <Amount amount={notice.data.amount ?? 0} currency={notice.data.currency ?? ""} />
        </>
      ),
      money: <State of={PAYMENT_STATES} is="succeeded" />,
      notice,
    })),
    ...order.refunds.map((refund) => ({
      what: (
        <>
          <a href={href(path`/refunds/${refund.id}`)}>{`${t("Refund", "Возврат")} ${moneyText(lang, refund)}`}</a>
          {refund.reason && <p class="hint">{refund.reason}</p>}
        </>
      ),
      money: (
        <>
          <State of={REFUND_STATES} is={refund.status} />
          <p class="hint">{explainRefund(visit, refund)}</p>
        </>
      ),
      notice: told.notices.findLast(({ type, data }) => type.startsWith("refund.") && data.refundId === refund.id),
    })),
  ];
  if (outcomes.length === 0) return null;
  const effectsOf = (notice: Notice): EffectView[] => told.effects.filter(({ noticeId }) => noticeId === notice.id);
  const nothing = <span class="muted">{t("None", "Нет")}</span>;
  return (
    <Card
      id="outcomes"
      title={t("Money, points and notifications", "Деньги, баллы и уведомления")}
      aside={<a href={href("/effects", { orderId: order.id })}>{t("All effects", "Все отправки")}</a>}
    >
      <Table
        items={outcomes}
        empty={null}
        columns={[
          { label: t("What", "Что"), kind: "text", cell: ({ what }) => what },
          { label: t("Money", "Деньги"), kind: "text", cell: ({ money }) => money },
          told.whole && {
            label: t("Points", "Баллы"),
            cell: ({ notice }) =>
              notice ? <Points change={notice.data.points} effects={effectsOf(notice)} /> : nothing,
          },
          told.whole && {
            label: t("Notifications", "Уведомления"),
            cell: ({ notice }) => (notice ? <Notifications effects={effectsOf(notice)} /> : nothing),
          },
        ]}
      />
    </Card>
  );
}

function Points({ change, effects }: { change: number | undefined; effects: EffectView[] }) {
  const { t, settings } = useVisit();
  const effect = effects.find(({ channel }) => channel === "points");
  if (change !== undefined && effect)
    return (
      <span class="amount">
        {pointsText(change)} <State of={EFFECT_STATES} is={effect.state} />
      </span>
    );
  if (Object.keys(settings.pointsRates).length === 0) return <State of={EFFECT_STATES} is="not_configured" />;
  return <span class="muted">{t("No change", "Без изменений")}</span>;
}

function Notifications({ effects }: { effects: EffectView[] }) {
  const visit = useVisit();
  const sent = effects.filter(({ channel, state }) => channel !== "points" && state !== "not_configured");
  if (sent.length === 0) return <State of={EFFECT_STATES} is="not_configured" />;
  return (
    <>
      {sent.map(({ channel, state }) => (
        <p>
          {word(visit, CHANNEL_NAMES, channel)} <State of={EFFECT_STATES} is={state} />
        </p>
      ))}
    </>
  );
}
