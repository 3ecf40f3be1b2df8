import type { Child } from "hono/jsx";
import type { Language } from "../../../cases/locale.js";
import type { EffectView } from "../../../effects/effect-view.js";
import { isSettled } from "../../../effects/handler-wait.js";
import { Form } from "../../ui/fields.js";
import { CHANNEL_NAMES, EFFECT_STATES, NOTICE_NAMES, State, word } from "../../ui/states.js";
import { Table } from "../../ui/table.js";
import { countText, OrderLink, Time } from "../../ui/values.js";
import { path, useVisit } from "../../visit.js";

const isUndelivered = ({ state }: EffectView): boolean => !isSettled(state);

export function triesText(lang: Language, count: number): string {
  return countText(lang, count, ["try", "tries"], ["попытка", "попытки", "попыток"]);
}

interface EffectTableProps {
  effects: EffectView[];
  empty: Child;
  /** The channels that are on, whose missed notices can be sent now. */
  channels?: readonly string[];
}

export function EffectTable({ effects, empty, channels = [] }: EffectTableProps) {
  const visit = useVisit();
  const { t } = visit;
  const isMissed = ({ state, channel }: EffectView): boolean =>
    state === "not_configured" && channel !== "points" && channels.includes(channel);
  return (
    <Table
      items={effects}
      empty={empty}
      columns={[
        { label: t("Notice", "Уведомление"), cell: ({ noticeType }) => word(visit, NOTICE_NAMES, noticeType) },
        { label: t("Order", "Заказ"), cell: ({ orderId }) => orderId && <OrderLink id={orderId} /> },
        { label: t("Channel", "Канал"), cell: ({ channel }) => word(visit, CHANNEL_NAMES, channel) },
        { label: t("State", "Состояние"), cell: ({ state }) => <State of={EFFECT_STATES} is={state} /> },
        {
          label: effects.some((effect) => isUndelivered(effect) || isMissed(effect))
            ? t("Details", "Подробности")
            : t("When", "Когда"),
          kind: "text",
          cell: (effect) =>
            isUndelivered(effect) ? (
              <Undelivered effect={effect} />
            ) : isMissed(effect) ? (
              visit.may("assist") && <Retry effect={effect} label={t("Send now", "Отправить сейчас")} />
            ) : (
              effect.acceptedAt && <Time at={effect.acceptedAt} />
            ),
        },
      ]}
    />
  );
}

function Undelivered({ effect }: { effect: EffectView }) {
  const { t, lang, may } = useVisit();
  return (
    <div class="undelivered">
      <p>
        {effect.attempts === 0 ? t("Not tried yet", "Попыток ещё не было") : triesText(lang, effect.attempts)}
        {effect.error && (
          <span class="muted" lang="en">
            {` · ${effect.error}`}
          </span>
        )}
      </p>
      {may("assist") && <Decisions effect={effect} />}
    </div>
  );
}

function Retry({ effect, label }: { effect: EffectView; label: string }) {
  const { state, channel, orderId } = useVisit().query;
  return (
    <Form action={path`/effects/${effect.id}/retry`} hidden={{ state, channel, orderId }} layout="row">
      <button type="submit" class="small">
        {label}
      </button>
    </Form>
  );
}

function Decisions({ effect }: { effect: EffectView }) {
  const { t, query } = useVisit();
  const { state, channel, orderId } = query;
  const filters = { state, channel, orderId };
  return (
    <>
      <Retry effect={effect} label={t("Retry now", "Повторить сейчас")} />
      <details>
        <summary>{t("Acknowledge…", "Подтвердить вручную…")}</summary>
        <Form action={path`/effects/${effect.id}/acknowledge`} hidden={filters}>
          <p>
            {t(
              "This says that you have done by hand what the notice was for, such as shipping the order or changing the points. It will never be sent through this channel, and the order's later notices go ahead. This cannot be undone.",
              "Так вы подтверждаете, что вручную сделали то, для чего нужно уведомление: например, отправили заказ или изменили баллы. По этому каналу оно больше не уйдёт, а следующие уведомления заказа пойдут дальше. Отменить это нельзя.",
            )}
          </p>
          <button type="submit" class="small danger">
            {t("It is done: stop sending", "Всё сделано, не отправлять")}
          </button>
        </Form>
      </details>
    </>
  );
}
