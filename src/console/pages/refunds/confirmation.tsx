import type { Order } from "../../../books/orders/view.js";
import { receiptLineSchema } from "../../../providers/capabilities.js";
import { type PageContext, path, type View } from "../../page.js";
import { Amount, Banner, Button, Card, Details, Form, Layout, LinkButton, OrderLink } from "../../ui/index.js";
import { type FormValues, formPath, type ParsedForm } from "./parse-form.js";
import { ReceiptItems, vatText } from "./receipt-items.js";
import { UnknownWarning } from "./related-refunds.js";

type Reviewed = Extract<ParsedForm, { ok: true }> & { needsApproval: boolean; paused: boolean };

export function confirmationView(
  { t, moneyText, href }: PageContext,
  order: Order,
  values: FormValues & { key: string },
  reviewed: Reviewed,
): View {
  const { request, payment, items, needsApproval, paused } = reviewed;
  const { amount, reason } = request;
  const { currency } = payment;
  const money = moneyText({ amount, currency });
  const line = payment.takesReceiptLine && request.receipt ? receiptLineSchema.parse(values) : undefined;
  const { submit } = payment.manual ? t.manualRefund : t.refundReview;
  return (
    <Layout
      section="orders"
      title={t.refundReview.title(money)}
      up={{ path: path`/orders/${order.id}`, label: order.id }}
      narrow
    >
      <UnknownWarning order={order} />
      <Card>
        <Details
          items={[
            [t.label.amount, <Amount amount={amount} currency={currency} />],
            [t.label.order, <OrderLink id={order.id} />],
            [t.label.customer, order.customer],
            [t.label.payment, payment.manual ? t.manualRefund.payment : `${payment.source} · ${payment.id}`],
            [t.refundReview.leftAfter, <Amount amount={payment.refundable - amount} currency={currency} />],
            [t.refundLine.vat, line && vatText(t, line.vat)],
            [t.refundLine.email, line?.email],
            [t.label.reason, reason && <span class="refund-reason">{reason}</span>],
          ]}
        />
        {items.length > 0 && <ReceiptItems label={t.refundItems.item} items={items} currency={currency} />}
        {payment.manual && <Banner tone="warning" title={t.manualRefund.title} text={t.manualRefund.onlyRecorded} />}
        {needsApproval && <Banner tone="info" title={t.refundReview.needsApproval} text={t.refundReview.overLimit} />}
        {!needsApproval && !payment.manual && (
          <Banner
            tone="warning"
            title={t.refundReview.noApproval}
            text={paused ? t.refundReview.sentOnResume : t.refundReview.sentAtOnce}
          />
        )}
        <Form
          action={`${formPath(order)}/confirm`}
          hidden={{ ...values, approval: needsApproval ? "promised" : undefined }}
          layout="row"
        >
          <Button class="primary">{needsApproval ? t.refundReview.askApproval : submit(money)}</Button>
          <LinkButton href={href(formPath(order), { key: values.key })} label={t.refundReview.change} />
        </Form>
      </Card>
    </Layout>
  );
}
