import type { Order } from "../../../books/order-view.js";
import type { Money } from "../../../money/money.js";
import { Card } from "../../ui/parts.js";
import { DISPUTE_STATES, PAYMENT_STATES, RECEIPT_STATES, State } from "../../ui/states.js";
import { Table } from "../../ui/table.js";
import { Amount, Time } from "../../ui/values.js";
import { useVisit } from "../../visit.js";

function Fee({ fee }: { fee: Money | null }) {
  const { t } = useVisit();
  return fee ? <Amount {...fee} /> : <span class="muted">{t("Unknown", "Неизвестна")}</span>;
}

export function Payments({ payments }: Pick<Order, "payments">) {
  const { t } = useVisit();
  return (
    <Card title={t("Payments", "Платежи")}>
      <Table
        items={payments}
        empty={t(
          "Payments appear here as the provider reports them.",
          "Здесь появятся платежи, о которых сообщит провайдер.",
        )}
        columns={[
          { label: t("Payment", "Платёж"), kind: "text", cell: ({ id }) => <code>{id}</code> },
          { label: t("Source", "Источник"), cell: ({ source }) => source },
          { label: t("Status", "Статус"), cell: ({ status }) => <State of={PAYMENT_STATES} is={status} /> },
          payments.some(({ receipt }) => receipt) && {
            label: t("Receipt", "Чек"),
            cell: ({ receipt }) => receipt && <State of={RECEIPT_STATES} is={receipt} />,
          },
          { label: t("Amount", "Сумма"), kind: "number", cell: (payment) => <Amount {...payment} /> },
          {
            label: t("Fee", "Комиссия"),
            kind: "number",
            cell: ({ fee, status }) => (fee || status === "succeeded") && <Fee fee={fee} />,
          },
          { label: t("When", "Когда"), cell: ({ at }) => <Time at={at} /> },
        ]}
      />
    </Card>
  );
}

export function Disputes({ disputes }: Pick<Order, "disputes">) {
  const { t } = useVisit();
  if (disputes.length === 0) return null;
  return (
    <Card title={t("Disputes", "Споры")}>
      <Table
        items={disputes}
        empty={null}
        columns={[
          { label: t("Dispute", "Спор"), kind: "text", cell: ({ id }) => <code>{id}</code> },
          { label: t("Reason", "Причина"), cell: ({ reason }) => reason?.replaceAll("_", " ") },
          { label: t("Status", "Статус"), cell: ({ status }) => <State of={DISPUTE_STATES} is={status} /> },
          { label: t("Amount", "Сумма"), kind: "number", cell: (dispute) => <Amount {...dispute} /> },
          {
            label: t("Fee", "Комиссия"),
            kind: "number",
            cell: ({ fee, status }) => (fee || !status.startsWith("inquiry")) && <Fee fee={fee} />,
          },
          { label: t("When", "Когда"), cell: ({ at }) => <Time at={at} /> },
        ]}
      />
    </Card>
  );
}
