import type { RefundablePayment } from "../../../refunds/outlook.js";
import type { View } from "../../page.js";
import { Field, Form, TextArea } from "../../ui/fields.js";
import { Banner, Card, Heading } from "../../ui/parts.js";
import { type Vocabulary, word } from "../../ui/states.js";
import { Amount, amountText, moneyText, Time } from "../../ui/values.js";
import { path, useVisit, type Visit } from "../../visit.js";
import { ItemChoice } from "./items.js";
import { EarlierRefunds, OrderFigures } from "./parts.js";
import {
  choiceOf,
  EVERYTHING,
  type Filling,
  MAX_REASON_LENGTH,
  type Mistakes,
  type Refundable,
  type Refused,
} from "./reading.js";

const OBSTACLES: Vocabulary<"unsupported" | "disputed"> = {
  unsupported: [
    "Its source cannot be asked for a refund from here. Refund it at the provider; tillbook books it when the provider says so.",
    "У этого источника нельзя запросить возврат отсюда. Верните деньги у провайдера: tillbook учтёт возврат, когда тот о нём сообщит.",
  ],
  disputed: [
    "A chargeback is open on it, so a refund could pay the customer twice. Answer the chargeback at the provider.",
    "По нему открыт чарджбэк, и с возвратом клиент мог бы получить деньги дважды. Ответьте на чарджбэк у провайдера.",
  ],
};

const CHANGED: [string, string] = [
  "The payment has changed since you opened this form. Look at the order again.",
  "Платёж изменился после того, как вы открыли форму. Проверьте заказ ещё раз.",
];

const REFUSALS: Vocabulary<Refused["code"]> = {
  ...OBSTACLES,
  exceeds_refundable: [
    "Another refund or a chargeback took the money first.",
    "Эти деньги раньше забрал другой возврат или чарджбэк.",
  ],
  receipt_required: [
    "The payment had a fiscal receipt, and its items are not known here. Refund all of it, or refund a part at the provider or through the API.",
    "По платежу был чек, но его позиции здесь неизвестны. Верните всю сумму либо оформите частичный возврат у провайдера или через API.",
  ],
  invalid_request: [
    "The provider would not take a receipt for these items.",
    "Провайдер не примет чек с такими позициями.",
  ],
  forbidden: ["You no longer have the right to refund.", "У вас больше нет права делать возвраты."],
  not_found: CHANGED,
  payment_required: CHANGED,
  currency_mismatch: CHANGED,
  idempotency_conflict: CHANGED,
};

export function formView(visit: Visit, refundable: Refundable, filling: Filling, mistakes: Mistakes = {}): View {
  const { t } = visit;
  const { order, payments } = refundable;
  const title = t(`Refund order ${order.id}`, `Возврат по заказу ${order.id}`);
  const open = payments.filter(({ obstacle }) => !obstacle);
  const body = (
    <div class="stack narrow">
      <Heading title={title} lead={order.description} up={{ path: path`/orders/${order.id}`, label: order.id }} />
      {mistakes.overtaken && (
        <Banner tone="warning" title={t("This order has had another refund", "По заказу появился другой возврат")}>
          {t(
            "It came after you opened this form, so yours has not been made. Look at it below, and go on only if you mean to refund more.",
            "Он появился после того, как вы открыли форму, поэтому ваш не оформлен. Посмотрите на него ниже и продолжайте, только если нужно вернуть ещё.",
          )}
        </Banner>
      )}
      {mistakes.refused && (
        <Banner tone="bad" title={t("The refund was not made", "Возврат не оформлен")}>
          {word(visit, REFUSALS, mistakes.refused.code)}
          <p class="hint" lang="en">
            {mistakes.refused.detail}
          </p>
        </Banner>
      )}
      <Obstacles {...refundable} />
      <Card>
        <OrderFigures totals={order.totals} currency={order.currency} />
        {order.refunds.length > 0 && <EarlierRefunds refunds={order.refunds} />}
      </Card>
      {open.length > 0 && <Fields {...refundable} open={open} filling={filling} mistakes={mistakes} />}
    </div>
  );
  const status = mistakes.overtaken ? 409 : Object.keys(mistakes).length > 0 ? 422 : 200;
  return { title, section: "orders", body, status };
}

/** Whatever stands in the way, said before anything is typed. */
function Obstacles({ order, payments }: Refundable) {
  const visit = useVisit();
  const { t } = visit;
  return (
    <>
      {order.refunds.some(({ status }) => status === "unknown") && (
        <Banner tone="warning" title={t("An earlier refund may have been paid", "Прошлый возврат мог пройти")}>
          {t("Its outcome is unknown. Do not refund that money again.", "Его исход неизвестен. Не повторяйте его.")}
        </Banner>
      )}
      {payments.map(
        ({ id, obstacle }) =>
          (obstacle === "unsupported" || obstacle === "disputed") && (
            <Banner tone="warning" title={t(`Payment ${id} cannot be refunded here`, `Платёж ${id} здесь не вернуть`)}>
              {word(visit, OBSTACLES, obstacle)}
            </Banner>
          ),
      )}
      {payments.every(({ obstacle }) => obstacle === "exceeds_refundable") && (
        <Banner tone="info" title={t("There is nothing to refund", "Возвращать нечего")}>
          {payments.length === 0
            ? t("No money has been received for this order.", "Деньги по этому заказу не поступали.")
            : t(
                "All the money is refunded, set aside for a refund, or taken by a chargeback.",
                "Все деньги возвращены, зарезервированы под возврат или списаны по чарджбэку.",
              )}
        </Banner>
      )}
    </>
  );
}

interface FieldsProps extends Refundable {
  open: RefundablePayment[];
  filling: Filling;
  mistakes: Mistakes;
}

function Fields({ order, payments, open, filling, mistakes }: FieldsProps) {
  const visit = useVisit();
  const { t, lang, href } = visit;
  // Where a customer has paid twice, it is the later payment that usually goes back.
  const chosen = open.find((one) => choiceOf(one) === filling.payment) ?? open.at(-1);
  if (!chosen) return null;
  const left = { amount: chosen.refundable, currency: chosen.currency };
  const several = payments.length > 1;
  const itemised = open.filter(({ items }) => items);
  const hidden = {
    key: filling.key,
    seen: String(order.refunds.length),
    mark: filling.mark ?? t(".", ","),
    payment: several ? undefined : choiceOf(chosen),
  };
  return (
    <Card>
      <Form action={path`/orders/${order.id}/refund`} hidden={hidden}>
        {several && <PaymentChoice open={open} chosen={chosen} mistaken={Boolean(mistakes.payment)} />}
        {itemised.map((payment) => (
          <ItemChoice payment={payment} named={several} filling={filling} mistakes={mistakes} />
        ))}
        {itemised.length < open.length && (
          <Field
            name="amount"
            class="refund-amount"
            label={
              open.every(({ currency }) => currency === chosen.currency)
                ? t(`Amount, ${chosen.currency}`, `Сумма, ${chosen.currency}`)
                : t("Amount, in the payment's currency", "Сумма в валюте платежа")
            }
            value={filling.amount ?? amountText(lang, left)}
            error={mistakes.amount && amountError(visit, mistakes.amount, chosen)}
            hint={amountHint(visit, open)}
            inputmode="decimal"
            autocomplete="off"
            required
          />
        )}
        <TextArea
          name="reason"
          label={t("Reason (optional)", "Причина (необязательно)")}
          value={filling.reason}
          error={
            mistakes.reason
              ? t(
                  `Write plain text of up to ${MAX_REASON_LENGTH} characters.`,
                  `Нужен обычный текст не длиннее ${MAX_REASON_LENGTH} знаков.`,
                )
              : undefined
          }
          hint={t("For your colleagues. The provider does not see it.", "Для коллег. Провайдер её не увидит.")}
        />
        <div class="row">
          <button type="submit" class="primary">
            {t("Review the refund", "Проверить возврат")}
          </button>
          {itemised.length > 0 && (
            <button type="submit" name="items" value={EVERYTHING}>
              {t("Review returning all the items", "Проверить возврат всех позиций")}
            </button>
          )}
          <a class="button" href={href(path`/orders/${order.id}`)}>
            {t("Back to the order", "К заказу")}
          </a>
        </div>
      </Form>
    </Card>
  );
}

function PaymentChoice(props: { open: RefundablePayment[]; chosen: RefundablePayment; mistaken: boolean }) {
  const { t } = useVisit();
  return (
    <fieldset class="payment-choice">
      <legend>{t("Payment", "Платёж")}</legend>
      {props.mistaken && (
        <p class="error">{t("Choose a payment that can be refunded.", "Выберите платёж, который можно вернуть.")}</p>
      )}
      {props.open.map((payment) => (
        <label>
          <input type="radio" name="payment" value={choiceOf(payment)} checked={payment === props.chosen} />
          <span>
            <Amount amount={payment.refundable} currency={payment.currency} /> {t("left of", "осталось из")}{" "}
            <Amount amount={payment.paid} currency={payment.currency} />
          </span>
          <span class="hint">
            {payment.source} · {payment.id} · <Time at={payment.at} />
          </span>
        </label>
      ))}
    </fieldset>
  );
}

function amountHint({ t }: Visit, open: RefundablePayment[]): string {
  if (open.some(({ items }) => items)) {
    return t("Only for a payment whose items are not listed above.", "Только для платежа, позиций которого нет выше.");
  }
  return open.every(({ partNeedsReceipt }) => partNeedsReceipt)
    ? t(
        "Only the whole payment: a part needs the items of its receipt, which are not known here.",
        "Только весь платёж: для части нужны позиции чека, а они здесь неизвестны.",
      )
    : t("All that is left, or a part of it.", "Весь остаток или его часть.");
}

function amountError(
  visit: Visit,
  mistake: NonNullable<Mistakes["amount"]>,
  { refundable, currency }: RefundablePayment,
): string {
  const left = moneyText(visit.lang, { amount: refundable, currency });
  const example = amountText(visit.lang, { amount: 123450, currency });
  const tooMuch: [string, string] = [`Only ${left} is left to refund.`, `Можно вернуть не больше ${left}.`];
  const aboveZero: [string, string] = ["Type an amount above zero.", "Введите сумму больше нуля."];
  const errors: Vocabulary<typeof mistake> = {
    empty: ["Type the amount to refund.", "Введите сумму возврата."],
    not_a_number: [
      `Type an amount in ${currency}, such as ${example}.`,
      `Введите сумму в ${currency}, например ${example}.`,
    ],
    negative: aboveZero,
    zero: aboveZero,
    too_many_decimals: [
      `That is too many decimals for ${currency}. Type it like ${example}.`,
      `Слишком много знаков после запятой для ${currency}. Пример: ${example}.`,
    ],
    ambiguous: [
      "That mark could set off thousands or decimals. Leave it out for thousands, or add the decimals.",
      "Неясно, что отделяет знак: тысячи или дробную часть. Тысячи пишите без него или добавьте дробную часть.",
    ],
    too_large: tooMuch,
    exceeds_refundable: tooMuch,
  };
  return word(visit, errors, mistake);
}
