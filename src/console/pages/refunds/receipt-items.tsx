import type { ReceiptItem } from "../../../providers/capabilities.js";
import { type ReceiptLine, VAT_RATES } from "../../../providers/capabilities.js";
import type { RefundablePayment } from "../../../refunds/previews-and-lookups.js";
import type { Catalogue } from "../../../text/catalogue.js";
import { DECIMAL_MARKS } from "../../../text/format.js";
import type { Language } from "../../../text/locale.js";
import { usePageContext } from "../../page.js";
import { useField } from "../../ui/form-fields.js";
import { Amount, Banner, type Choice, Field, Select, Table } from "../../ui/index.js";
import { itemField, paymentKey } from "./parse-form.js";

export function quantityIn(lang: Language, quantity: string): string {
  return quantity.replace(".", DECIMAL_MARKS[lang]);
}

export function vatText(t: Catalogue, rate: ReceiptLine["vat"]): string {
  if (rate === "none") return t.refundLine.noVat;
  return rate.includes("/") ? rate : `${rate}%`;
}

/**
 * How much of each line of a payment's receipt goes back.
 * @param named whether the form has other payments too
 */
export function ItemChoice({ payment, named }: { payment: RefundablePayment; named: boolean }) {
  const { t, lang, moneyText } = usePageContext();
  const { id, currency } = payment;
  const choice = paymentKey(payment);
  const { error } = useField(itemField(choice, "all"));
  return (
    <fieldset class="item-choice">
      <legend>{named ? t.refundItems.titleFor(id) : t.refundItems.title}</legend>
      <p class="hint">{t.refundItems.hint}</p>
      {payment.refundedWithoutItems && <p class="hint">{t.refundItems.maybeReturned}</p>}
      {error && (
        <p class="error" role="alert">
          {error}
        </p>
      )}
      {payment.items?.map((item, index) => {
        const name = itemField(choice, index);
        // The fields are read by position, so a line with nothing left keeps its place.
        if (item.left === "0") return <input type="hidden" name={name} value="" />;
        const [bought, left] = [quantityIn(lang, item.quantity), quantityIn(lang, item.left)];
        const [cost, rest] = [moneyText({ ...item, currency }), moneyText({ amount: item.amountLeft, currency })];
        return (
          <Field
            name={name}
            id={encodeURIComponent(name)}
            label={item.description}
            placeholder="0"
            hint={t.refundItems.bought(bought, cost, left, rest)}
            inputmode="decimal"
            autocomplete="off"
          />
        );
      })}
    </fieldset>
  );
}

/** For a part of a payment whose receipt tillbook does not have. */
export function ReceiptLineFields() {
  const { t } = usePageContext();
  const words = t.refundLine;
  const rates = VAT_RATES.map((rate): Choice => [rate, vatText(t, rate)]);
  return (
    <>
      <Banner tone="info" title={words.title} text={words.hint} />
      <Field name="description" label={words.description} autocomplete="off" />
      <Select name="vat" label={words.vat} choices={[["", "—"], ...rates]} />
      <Select name="subject" label={words.subject} choices={Object.entries(words.subjects)} />
      <Select name="settlement" label={words.settlement} choices={Object.entries(words.settlements)} />
      <Select
        name="taxSystem"
        label={words.taxSystem}
        choices={[["", words.usualTaxSystem], ...Object.entries(words.taxSystems)]}
      />
      <Field name="email" type="email" label={words.email} hint={words.emailHint} autocomplete="off" />
    </>
  );
}

export function ReceiptItems({
  label,
  items,
  currency,
}: {
  label: string;
  items: readonly ReceiptItem[];
  currency: string;
}) {
  const { t, lang } = usePageContext();
  return (
    <Table
      items={items}
      columns={[
        { label, kind: "text", cell: ({ description }) => description },
        { label: t.refundItems.quantity, kind: "number", cell: ({ quantity }) => quantityIn(lang, quantity) },
        { label: t.label.amount, kind: "number", cell: ({ amount }) => <Amount amount={amount} currency={currency} /> },
      ]}
    />
  );
}
