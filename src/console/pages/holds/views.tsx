import { randomUUID } from "node:crypto";
import type { PropsWithChildren } from "hono/jsx";
import type { Order } from "../../../books/orders/view.js";
import type { CapturePreview, OpenHold } from "../../../holds/previews.js";
import { amountText, DECIMAL_MARKS } from "../../../text/format.js";
import { path, type Query, usePageContext } from "../../page.js";
import { Button, Card, Field, Form, Layout, LinkButton } from "../../ui/index.js";
import { quantityIn, ReceiptItems } from "../refunds/receipt-items.js";
import { holdPath } from "./address.js";
import { HoldFacts } from "./card.js";

export interface HoldOfOrder {
  order: Order;
  hold: OpenHold;
}

export const quantityField = (position: number): string => `quantity:${position}`;

function HoldLayout({ order, hold, title, children }: PropsWithChildren<HoldOfOrder & { title: string }>) {
  return (
    <Layout
      section="orders"
      title={title}
      lead={order.description}
      up={{ path: path`/orders/${order.id}`, label: order.id }}
      narrow
    >
      <Card>
        <HoldFacts hold={hold} />
      </Card>
      <Card>{children}</Card>
    </Layout>
  );
}

function BackToOrder({ order }: Pick<HoldOfOrder, "order">) {
  const { t, href } = usePageContext();
  return <LinkButton href={href(path`/orders/${order.id}`)} label={t.refundForm.back} />;
}

export function CaptureForm({ order, hold }: HoldOfOrder) {
  const { t, lang, moneyText } = usePageContext();
  const { currency, items } = hold;
  const plainHint = hold.partNeedsReceipt ? t.hold.wholeOnly : t.hold.amountHint;
  return (
    <HoldLayout order={order} hold={hold} title={t.hold.captureTitle(order.id)}>
      <Form action={holdPath(order.id, hold, "capture")} pinned={{ mark: DECIMAL_MARKS[lang] }}>
        {items && (
          <fieldset class="item-choice">
            <legend>{t.hold.itemsTitle}</legend>
            <p class="hint">{t.hold.itemsHint}</p>
            {items.map(({ description, quantity, amount }, position) => (
              <Field
                name={quantityField(position)}
                id={`quantity-${position}`}
                label={description}
                value={quantityIn(lang, quantity)}
                hint={t.hold.ordered(quantityIn(lang, quantity), moneyText({ amount, currency }))}
                inputmode="decimal"
                autocomplete="off"
              />
            ))}
          </fieldset>
        )}
        <Field
          name="amount"
          class="refund-amount"
          label={t.hold.amountIn(currency)}
          value={items ? undefined : amountText(lang, hold)}
          hint={items ? t.hold.amountOfItems : plainHint}
          inputmode="decimal"
          autocomplete="off"
        />
        <div class="row">
          <Button class="primary">{t.hold.review}</Button>
          <BackToOrder order={order} />
        </div>
      </Form>
    </HoldLayout>
  );
}

/** What is captured comes from this page's own fields, so it is what the person saw. */
export function CaptureConfirmation({
  order,
  hold,
  preview,
  part,
}: HoldOfOrder & { preview: CapturePreview; part: Query }) {
  const { t, href, moneyText } = usePageContext();
  const { currency } = hold;
  const money = (amount: number): string => moneyText({ amount, currency });
  const released = hold.amount - preview.amount;
  const form = holdPath(order.id, hold, "capture");
  return (
    <HoldLayout order={order} hold={hold} title={t.hold.confirmCapture(money(preview.amount))}>
      <Form action={`${form}/confirm`} hidden={{ ...part, key: randomUUID() }} forgetful>
        <p class="gist">{t.hold.willTake(money(preview.amount))}</p>
        {released > 0 && <p>{t.hold.willReleaseRest(money(released))}</p>}
        {preview.orderAmount < order.amount && (
          <p>{t.hold.willLower(money(order.amount), money(preview.orderAmount))}</p>
        )}
        {preview.items.length > 0 && <ReceiptItems label={t.hold.item} items={preview.items} currency={currency} />}
        <div class="row">
          <Button class="primary">{t.hold.captureNow(money(preview.amount))}</Button>
          <LinkButton href={href(form)} label={t.hold.change} />
        </div>
      </Form>
    </HoldLayout>
  );
}

export function ReleaseConfirmation({ order, hold }: HoldOfOrder) {
  const { t, moneyText } = usePageContext();
  return (
    <HoldLayout order={order} hold={hold} title={t.hold.confirmRelease(moneyText(hold))}>
      <Form action={holdPath(order.id, hold, "release")} hidden={{ key: randomUUID() }} forgetful>
        <p class="gist">{t.hold.willRelease(moneyText(hold))}</p>
        {!order.canceled && <p>{t.hold.orderStays}</p>}
        <div class="row">
          <Button class="danger">{t.hold.releaseNow(moneyText(hold))}</Button>
          <BackToOrder order={order} />
        </div>
      </Form>
    </HoldLayout>
  );
}
