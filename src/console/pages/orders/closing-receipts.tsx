import type { ClosingReceiptView } from "../../../books/orders/closing-receipt-view.js";
import { usePageContext } from "../../page.js";
import { Amount, Card, State, Table, Time } from "../../ui/index.js";

export function ClosingReceipts({ receipts }: { receipts: ClosingReceiptView[] }) {
  const { t } = usePageContext();
  if (receipts.length === 0) return null;
  return (
    <Card title={t.closing.title}>
      <Table
        items={receipts}
        columns={[
          {
            label: t.label.status,
            kind: "text",
            cell: ({ status, replacedBy, adopted }) => (
              <>
                <State of="closingStatus" is={status} />
                {replacedBy && <p class="hint">{t.closing.replaced}</p>}
                {adopted && <p class="hint">{t.closing.adopted}</p>}
              </>
            ),
          },
          { label: t.label.source, cell: ({ source }) => source },
          { label: t.label.amount, kind: "number", cell: (receipt) => <Amount {...receipt} /> },
          { label: t.label.when, cell: ({ at }) => <Time at={at} /> },
        ]}
      />
    </Card>
  );
}
